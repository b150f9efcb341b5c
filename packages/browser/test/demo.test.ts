import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { hasProgram } from "../../../test/support/data";
import { scratchFolder } from "../../../test/support/files";
import { buildWithVite, fakeCamera, launchChromium, type Site, serve } from "./support/chromium";
import { SHOTS, writeClip } from "./support/clips";
import { hasChromium, writePhotos } from "./support/kit";

const scratch = scratchFolder();
const screenshotPath = (name: string) => fileURLToPath(new URL(`../../../out/browser/${name}.png`, import.meta.url));

describe.skipIf(!hasChromium || !hasProgram("ffmpeg"))("examples/browser", { timeout: 300_000 }, () => {
  let site: Site;

  beforeAll(async () => {
    await writePhotos(scratch.root);
    await buildWithVite(fileURLToPath(new URL("../../../examples/browser", import.meta.url)), scratch.path("site"));
    site = await serve({ "/": scratch.path("site") });
  });
  afterAll(() => site?.close());

  async function open(shot: keyof typeof SHOTS) {
    const browser = await launchChromium(fakeCamera(writeClip(scratch.path(`${shot}.y4m`), SHOTS[shot])));
    const page = await browser.newPage({ viewport: { width: 1240, height: 820 } });
    const errors: unknown[] = [];
    page.on("pageerror", (error) => errors.push(error));
    onTestFinished(async () => {
      await browser.close();
      expect(errors).toEqual([]);
    });
    page.setDefaultTimeout(120_000);
    await page.goto(site.url);
    await expectTexts(page, "#status", ["Ready on wasm."]);
    return page;
  }

  const expectTexts = (page: Page, selector: string, texts: unknown[]) =>
    expect
      .poll(async () => (await page.locator(selector).allTextContents()).sort(), { timeout: 60_000, interval: 200 })
      .toEqual(texts);

  test("enrols from the camera, keeps people over a reload, and switches backend", async () => {
    const page = await open("middle");
    await page.click("#camera");
    await expectTexts(page, ".face", ["unknown"]);
    await page.fill("#name", "<b>Middle</b>");
    await page.click("#enrol-camera");
    await expectTexts(page, ".face", ["<b>Middle</b>"]);

    await page.reload();
    await expectTexts(page, "#status", ["Ready on wasm."]);
    await page.selectOption("#backend", "webgpu");
    await expectTexts(page, "#status", [expect.stringContaining("offers no webgpu")]);
    await page.selectOption("#backend", "");
    await expectTexts(page, "#status", ["Ready on wasm."]);
    await page.click("#sample");
    await expectTexts(page, ".face", ["<b>Middle</b>", "unknown", "unknown"]);
    await page.fill("#name", "Clicked");
    await page.locator(".face:not(.known)").last().click();
    await expectTexts(page, ".face", ["<b>Middle</b>", "Clicked", "unknown"]);
    await page.setViewportSize({ width: 420, height: 900 });
    await page.screenshot({ path: screenshotPath("phone") });
  });

  test("enrols from photos, trains an RRNN, names faces live, and removes a person", async () => {
    const page = await open("everyone");
    await page.fill("#name", "Left");
    await page.setInputFiles("#enrol-photos", [scratch.path("0.jpg"), scratch.path("group.jpg")]);
    await expectTexts(page, "#status", [expect.stringMatching(/^Added 1 of 2 .*\ngroup.jpg shows 3 faces/)]);
    await page.fill("#name", "Middle");
    const dataTransfer = await page.evaluateHandle(
      (bytes) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(bytes)], "1.jpg"));
        return transfer;
      },
      [...readFileSync(scratch.path("1.jpg"))],
    );
    await page.dispatchEvent("#enrol", "drop", { dataTransfer });
    await expectTexts(page, "#people strong", ["Left", "Middle"]);

    await page.click("#train");
    await expectTexts(page, "#status", [expect.stringMatching(/^Trained/)]);
    const heights =
      (await page.getAttribute("#curve", "points"))?.split(" ").map((point) => 104 - Number(point.split(",")[1])) ?? [];
    expect(heights).toHaveLength(120);
    expect(heights[119]).toBeLessThan(heights[0] / 2);

    await page.click("#camera");
    await expectTexts(page, ".face", ["Left", "Middle", "unknown"]);
    await page.screenshot({ path: screenshotPath("live") });
    await page.getByLabel("Remove Left").click();
    await expectTexts(page, ".face", ["Middle", "unknown", "unknown"]);
  });
});
