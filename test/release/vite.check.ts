import { join } from "node:path";
import { expect, it } from "vitest";
import { buildWithVite, serve } from "../../packages/browser/test/support/chromium";
import { PARTY, sharedApp, shownBy } from "./support";

it("names the people in Chromium, in a page that Vite built with no configuration", async ({ onTestFinished }) => {
  const app = await sharedApp();
  const built = join(app, "vite/dist");
  await buildWithVite(join(app, "vite"), built);
  const site = await serve({ "/photos/": app, "/": built });
  onTestFinished(site.close);
  expect(await shownBy(site.url)).toBe(JSON.stringify(PARTY));
});
