import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Browser } from "playwright-core";
import { createServer } from "vite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import webpack from "webpack";
import { scratchFolder } from "../../../test/support/files";
import { launchChromium, serve } from "./support/chromium";
import { hasChromium, writePhotos } from "./support/kit";

const ROOT = fileURLToPath(new URL("../../../", import.meta.url));
const app = scratchFolder();

const PROGRAM = `
  import { createRecognizer, openGallery } from "@rrnn/browser";
  const photo = async (name) => (await fetch(name)).blob();
  globalThis.names = (async () => {
    const [recognizer, gallery] = [await createRecognizer(), await openGallery("people")];
    await recognizer.enroll(gallery, "Middle", await photo("/1.jpg"));
    const here = await createRecognizer({ workers: 0 });
    const faces = [await recognizer.identify(gallery, await photo("/0.jpg")), await here.identify(gallery, await photo("/1.jpg"))];
    return faces.flat().map(({ name }) => name);
  })();`;

test.each(["import('@rrnn/browser')", "require('@rrnn/browser')"])("on a server, %s does nothing", (load) => {
  const program = `(async () => {
    const state = () => JSON.stringify([Reflect.ownKeys(globalThis).map(String), process.eventNames().map(String)]);
    const before = state();
    const rrnn = await ${load};
    const untouched = state() === before;
    const codes = await Promise.all([rrnn.createRecognizer(), rrnn.openGallery("a")].map((call) => call.catch((error) => error.code)));
    console.log(JSON.stringify([untouched, ...codes]));
  })()`;
  const output = execFileSync(process.execPath, ["-e", program], { cwd: ROOT, encoding: "utf8" });
  expect(JSON.parse(output)).toEqual([true, "BACKEND_UNAVAILABLE", "STORE_UNAVAILABLE"]);
});

// The other test files use Vite's build.
describe.skipIf(!hasChromium)("an app with no bundler configuration", () => {
  let browser: Browser;

  beforeAll(async () => {
    // Copies, as bundlers treat a linked package as the app's own source.
    for (const name of [
      "browser",
      "core",
      "align-rotate",
      "backend-simd",
      "filter-match",
      "models",
      "nn4",
      "recognizer",
    ]) {
      const filter = (path: string) => !/\/(src|test|node_modules)$/.test(path);
      cpSync(`${ROOT}packages/${name}`, app.path("node_modules/@rrnn", name), { recursive: true, filter });
    }
    for (const name of readdirSync(`${ROOT}node_modules`).filter((name) => name !== "@rrnn" && !name.startsWith("."))) {
      symlinkSync(`${ROOT}node_modules/${name}`, app.path("node_modules", name));
    }
    app.write("package.json", '{ "type": "module" }');
    app.write("src/index.js", PROGRAM);
    app.write("index.html", '<script type="module" src="/src/index.js"></script>');
    app.write("dist/index.html", '<script src="/main.js"></script>');
    await Promise.all(["public", "dist"].map((folder) => writePhotos(app.path(folder))));
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function namesAt(url: string) {
    const page = await browser.newPage();
    await page.goto(url, { timeout: 120_000 });
    return page.evaluate("names").finally(() => page.close());
  }

  test("works on Vite's development server", async () => {
    const server = await createServer({
      root: app.root,
      configFile: false,
      logLevel: "error",
      server: { host: "127.0.0.1", port: 0 },
    });
    try {
      expect(await namesAt((await server.listen()).resolvedUrls?.local[0] ?? "")).toEqual([null, "Middle"]);
    } finally {
      await server.close();
    }
  });

  test("works when built by webpack", async () => {
    // Minifying tfjs twice would take most of this suite's time.
    const compiler = webpack({
      context: app.root,
      mode: "production",
      output: { path: app.path("dist") },
      optimization: { minimize: false },
    });
    const { errors, warnings } = (await promisify(compiler.run.bind(compiler))())?.toJson("errors-warnings") ?? {};
    expect(
      [...(errors ?? []), ...(warnings ?? [])].filter(({ message }) => !/size limit|performance/.test(message)),
    ).toEqual([]);
    const site = await serve({ "/": app.path("dist") });
    expect(await namesAt(site.url).finally(site.close)).toEqual([null, "Middle"]);
  });
});
