// The page of examples/browser, as it is built for production, in two browsers and at two sizes.

import { readFileSync, writeFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { type Browser, type BrowserContext, launch, type Page } from "puppeteer-core";
import sharp from "sharp";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { available } from "../../../test/support/data";
import { blankPhoto, portrait } from "../../../test/support/faces";
import { scratchFolder } from "../../../test/support/files";
import { buildWithVite, chromiumPath, OFFLINE, type Site, serve } from "./support/chromium";
import { eventually, installRig, visitorOf } from "./support/demo";
import { firefoxPath, launchFirefox, NO_FIREFOX } from "./support/firefox";
import { hasChromium, writePhotos } from "./support/kit";

const scratch = scratchFolder();
const files = scratch.path("files");
const inRepository = (path: string) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

const BROWSERS = [
  {
    name: "Chromium",
    isThere: hasChromium,
    start: () => launch({ executablePath: chromiumPath, args: [...OFFLINE, "--no-sandbox"] }),
  },
  {
    name: "Firefox",
    isThere: available(firefoxPath, NO_FIREFOX),
    start: () => launchFirefox({ "dom.webgpu.enabled": false }),
  },
];
const SIZES = {
  desktop: { width: 1366, height: 650 },
  phone: { width: 390, height: 844, hasTouch: true },
};

let site: Site;

async function writeFiles(): Promise<void> {
  await writePhotos(files);
  for (const person of [0, 1]) {
    await (await portrait(person)).flop().toFile(`${files}/${person}-mirrored.jpg`);
    await (await portrait(person)).rotate(10).toFile(`${files}/${person}-tilted.jpg`);
  }
  // Three faces close together in a corner, one of them right below another.
  const tight = (person: number) =>
    sharp(`${files}/${person}.jpg`).extract({ left: 45, top: 45, width: 160, height: 160 });
  const tiles = [
    [0, 320],
    [0, 160],
    [160, 320],
  ].map(async ([left, top], person) => ({
    input: await tight(person).toBuffer(),
    left,
    top,
  }));
  await blankPhoto(800, 480)
    .composite(await Promise.all(tiles))
    .toFile(`${files}/crowded.jpg`);
  await blankPhoto().toFile(`${files}/wall.jpg`);
  writeFileSync(`${files}/phone.heic`, "\0\0\0\x18ftypheic\0\0\0\0mif1heic");
}

describe.skipIf(!BROWSERS.some(({ isThere }) => isThere))("examples/browser", { timeout: 300_000 }, () => {
  beforeAll(async () => {
    await writeFiles();
    await mkdir(inRepository("out/browser"), { recursive: true });
    vi.stubEnv("NODE_ENV", "production");
    await buildWithVite(inRepository("examples/browser"), scratch.path("site")).finally(vi.unstubAllEnvs);
    site = await serve({ "/files/": files, "/": scratch.path("site") });
  });
  afterAll(() => site?.close());

  for (const { name, isThere, start } of BROWSERS) {
    describe.skipIf(!isThere)(`in ${name}`, () => {
      let browser: Browser;
      beforeAll(async () => {
        browser = await start();
      });
      afterAll(() => browser?.close());
      for (const size of ["desktop", "phone"] as const)
        describe(`on a ${size}`, () => visit(() => browser, name, size));
    });
  }
});

function visit(browser: () => Browser, browserName: string, size: keyof typeof SIZES): void {
  let context: BrowserContext;
  let page: Page;
  let visitor: ReturnType<typeof visitorOf>;
  const errors: unknown[] = [];

  async function openTab(search = ""): Promise<Page> {
    const tab = await context.newPage();
    tab.on("pageerror", (error) => errors.push(error));
    await tab.setViewport(SIZES[size]);
    await tab.evaluateOnNewDocument(installRig);
    await tab.goto(site.url + search);
    return tab;
  }

  async function openOtherTab(search?: string) {
    const tab = await openTab(search);
    onTestFinished(async () => {
      await tab.close();
      await page.bringToFront();
    });
    return visitorOf(tab, files);
  }

  const screenshot = (name: string) =>
    page.screenshot({ path: inRepository(`out/browser/${browserName}-${size}-${name}.png`) });

  beforeAll(async () => {
    context = await browser().createBrowserContext();
    page = await openTab();
    visitor = visitorOf(page, files);
  });
  beforeEach(() => visitor.isReady());
  afterAll(() => context?.close());

  // The tests share one page, as loading the networks takes longer than most of them. Each leaves it with no one in it.
  afterEach(async () => {
    const clear = () =>
      page.evaluate(() => {
        document.querySelector("dialog")?.requestClose();
        const remove = document.querySelector<HTMLElement>(".remove");
        remove?.click();
        scrollTo(0, 0);
        return remove?.ariaLabel ?? null;
      });
    await eventually(clear).toBeNull();
    expect(errors.splice(0)).toEqual([]);
  });

  test("a visitor picks a face of the sample and names it, all without scrolling", async () => {
    await screenshot("start");
    await visitor.press("Sample photo");
    await visitor.seesFaces("Unknown", "Unknown", "Unknown");
    await visitor.press(".face:nth-child(2) .box");
    await visitor.giveName(" ");
    await visitor.sees("dialog .error", ["Type a name first."]);
    await page.keyboard.type("<b>");
    await visitor.sees("dialog .error", []);
    await screenshot("naming");
    await visitor.giveName("Anna");
    await visitor.isTold("Added 1 face to <b>Anna.");
    await eventually(async () => (await visitor.texts(".label")).sort()).toEqual(["<b>Anna", "Unknown", "Unknown"]);
    expect(await page.evaluate(() => scrollY)).toBe(0);
    const wanted = size === "phone" ? "#viewer button, #add-photos" : "button";
    expect(await visitor.outOfView(`${wanted}, select, #frame`)).toEqual([]);
    await screenshot("sample");

    await visitor.press(".chip:not(.known)");
    await eventually(() => page.$eval("dialog input", ({ value }) => value)).toBe("");
  });

  test("a photo with no face, and a HEIC photo, each get advice that goes when its cause does", async () => {
    await visitor.open("wall.jpg");
    await visitor.sees("#faces p", [/^No face was found in this photo\. Try/]);
    await visitor.pick("#open", "phone.heic");
    await visitor.isTold(/^phone.heic is a HEIC photo.* Convert it to JPEG/);
    await visitor.pick("#add-photos", "wall.jpg", "phone.heic", "0.jpg");
    await visitor.giveName("Anna");
    await visitor.isTold(/^Added 1 face to Anna\.\nNo face was found in wall.jpg\. Try.*\nphone.heic is a HEIC/);
    await visitor.open("0.jpg");
    await visitor.seesFaces("Anna");
    await visitor.isTold(/^Everyone is named/);
  });

  test("one face never gets two names, and a duplicate is called one", async () => {
    await visitor.open("0.jpg");
    await visitor.seesFaces("Unknown");
    await visitor.press(".box");
    await visitor.giveName("Anna");
    await visitor.seesFaces("Anna");
    await visitor.press(".box");
    await visitor.giveName("anna");
    await visitor.isTold("Nothing was added. Anna already has this picture.");

    await visitor.press(".box");
    await visitor.giveName("Anne");
    await visitor.sees(".answers button", ["Leave it out", "Rename Anna to Anne"]);
    await screenshot("doubt");
    await visitor.press("Rename Anna to Anne");
    await visitor.isTold("Renamed Anna to Anne.");
    await visitor.seesFaces("Anne");

    await visitor.pick("#add-photos", "0-tilted.jpg");
    await visitor.giveName("Ann");
    await visitor.press("Add it to Anne");
    await visitor.seesPeople("Anne2 faces");
    await visitor.open("wall.jpg");
  });

  test("a stranger's photos are stored only if the visitor insists", async () => {
    await visitor.enrol("Anna", "0.jpg");
    await visitor.pick("#add-photos", "1.jpg", "1-tilted.jpg");
    await visitor.giveName("Anna");
    await visitor.sees("dialog :is(h2, small)", ["Is this Anna?", "1.jpg"]);
    await page.keyboard.press("Escape");
    await visitor.sees("dialog :is(h2, small)", ["Is this Anna?", "1-tilted.jpg"]);
    expect(await storedFaces()).toHaveLength(1);
    await visitor.press("Add it to Anna anyway");
    await visitor.isTold("Added 1 face to Anna. Left out 1 face.");
  });

  const storedFaces = () =>
    page.evaluate(async () => {
      const done = <Result>(request: IDBRequest<Result>) =>
        new Promise<Result>((resolve) => request.addEventListener("success", () => resolve(request.result)));
      const database = await done(indexedDB.open("rrnn:demo"));
      const faces = await done(database.transaction("faces").objectStore("faces").getAll());
      database.close();
      return faces.map(({ data }) => Array.from<number>(data));
    });

  test("Remove takes one person or one face, Undo brings it back, and the focus stays", async () => {
    await visitor.enrol("Anna", "0.jpg", "0-mirrored.jpg");
    await visitor.enrol("Bea", "1.jpg");
    const before = (await storedFaces()).sort();
    await visitor.press("Remove Anna", 2);
    await visitor.isTold("Removed Anna.");
    await visitor.pressByKey("Undo removing Anna");
    await visitor.seesPeople("Anna2 faces", "Bea1 face");
    expect((await storedFaces()).sort()).toEqual(before);

    await visitor.press(".person");
    await visitor.sees(".stored .name", ["0.jpg", "0-mirrored.jpg"]);
    expect(await visitor.texts("#people .note")).toEqual([expect.stringContaining("the name of its file")]);
    await visitor.pressByKey("Remove face 1 of Anna");
    await visitor.sees(".stored .name", ["Removed a face", "0-mirrored.jpg"]);
    expect(await visitor.focus()).toBe("Undo removing face 1 of Anna");
    await visitor.pressByKey("Remove Bea");
    await eventually(visitor.focus).toBe("Undo removing Bea");
    await screenshot("people");
    await visitor.press("Undo removing Bea");

    await visitor.press("Rename Bea");
    await visitor.giveName("Anna");
    await visitor.sees("dialog .error", [/^Anna is here already/]);
    await visitor.giveName("belle");
    await visitor.seesPeople("Anna1 face", "Annabelle1 face");
    expect(await visitor.focus()).not.toBe("nothing");
  });

  test("labels stay inside the picture and off other faces, so a tap reaches the face under it", async () => {
    const names = ["Annabelle Featherstonehaugh-Smith", "Beatrice Montgomery the Third", "Cleopatra Philopator"];
    for (const [person, name] of names.entries()) await visitor.enrol(name, `${person}.jpg`);
    await visitor.open("crowded.jpg");
    await eventually(async () => (await visitor.texts(".chip .name")).sort()).toEqual(names);
    await screenshot("crowded");
    const places = await visitor.places();
    const frame = await page.$eval("#frame", (element) => element.getBoundingClientRect().toJSON());
    const labels = places.flatMap(({ label }) => label ?? []);
    expect(labels.length).toBeGreaterThan(1);
    for (const label of labels) {
      const margins = [
        label.left - frame.left,
        label.top - frame.top,
        frame.right - label.right,
        frame.bottom - label.bottom,
      ];
      expect(Math.min(...margins)).toBeGreaterThan(-0.1);
    }
    const hits = await page.evaluate(
      (boxes) =>
        boxes.map(({ x, y, width, height }) => {
          const shares = [0.1, 0.3, 0.5, 0.7, 0.9];
          const tops = shares.flatMap((a) =>
            shares.map((b) => document.elementFromPoint(x + a * width, y + b * height)),
          );
          return [...new Set(tops.map((top) => top?.closest("button")?.ariaLabel))];
        }),
      places.map(({ box }) => box),
    );
    expect(hits).toEqual(places.map(({ name }) => [name]));

    // A busy machine may take a tap for a long press, which does nothing.
    const { name, box } = places.reduce((lowest, place) => (place.box.y > lowest.box.y ? place : lowest));
    await visitor.pickFace(() => page.touchscreen.tap(box.x + box.width / 2, box.y + box.height / 4));
    expect(await page.$eval("dialog input", ({ value }) => value)).toBe(name);
    await visitor.press("Cancel");
    await visitor.open("wall.jpg");
  });

  test("an enrolment shows its progress, and outlasts a change of backend", async () => {
    await page.evaluate(() => void Object.assign(rig, { resume: rig.stallWorkers() }));
    await visitor.pick("#add-photos", "0.jpg", "0-mirrored.jpg", "0-tilted.jpg", "0.jpg");
    await visitor.giveName("Anna");
    await visitor.isTold("Adding Anna…");
    expect(await page.$eval("progress", ({ value, max }) => [value, max])).toEqual([0, 4]);
    await page.focus("#backend");
    await page.select("#backend", "wasm");
    await visitor.isReady();
    expect(await visitor.focus()).toBe("backend");
    await page.evaluate(() => rig.resume?.());
    await visitor.isTold("Added 3 faces to Anna. Anna already has 1 of these pictures.");

    await page.select("#backend", "webgpu");
    await visitor.isTold(/^Staying on wasm\. .*webgpu/);
    expect(await page.$eval("select", ({ value }) => value)).toBe("wasm");
  });

  test("the camera enrols, shows hints live, and says when it is refused or ends", async () => {
    await page.evaluate(() => void Object.assign(rig.camera, { file: "1.jpg", isRefused: true }));
    await visitor.press("Start camera");
    await visitor.isTold(/did not allow the camera\. Allow it/);
    await page.evaluate(() => void Object.assign(rig.camera, { isRefused: false }));
    await visitor.press("Start camera");
    await visitor.sees(".chip .hint", [/^Quality \d+%$/]);
    await visitor.isTold("Choose a face to give it a name.");
    await visitor.pickFace();
    await visitor.giveName("Bea");
    await visitor.isTold(/^Added [2-5] faces to Bea\.$/);
    await visitor.seesFaces("Bea");

    await page.evaluate(() => void Object.assign(rig.camera, { shade: 0.9 }));
    await visitor.sees(".chip .hint", ["Too dark: add light"]);
    await screenshot("dark");
    await page.evaluate(() => {
      rig.camera.shade = 0;
      rig.camera.stream?.getTracks()[0].stop();
    });
    await visitor.isTold(/^The camera stopped\. Check/);
    await visitor.sees("#camera", ["Start camera"]);
  });

  test("a removal in another tab ends the naming, and drops the trained model with its plot", async () => {
    await visitor.enrol("Anna", "0.jpg");
    await page.evaluate(
      (bytes) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(bytes)], "1.jpg"));
        const drop = Object.assign(new Event("drop", { bubbles: true }), { dataTransfer });
        document.querySelector("#people")?.dispatchEvent(drop);
      },
      [...readFileSync(`${files}/1.jpg`)],
    );
    await visitor.giveName("Bea");
    await visitor.pressByKey("#train");
    await visitor.isTold(/^Trained/);
    expect(await visitor.focus()).toBe("train");
    const heights = await page.$eval("polyline", ({ points }) => [...points].map(({ y }) => 84 - y));
    expect(heights).toHaveLength(120);
    expect(heights[119]).toBeLessThan(heights[0] / 2);
    await page.evaluate(() => void Object.assign(rig.camera, { file: "group.jpg" }));
    await visitor.press("Start camera");
    await visitor.seesFaces("Unknown", "Bea", "Anna");
    await screenshot("live");
    await visitor.open("0.jpg");
    await visitor.seesFaces("Anna");

    // That tab has no use for the networks, and must work without them.
    site.intercept = (path, _, response) => path.includes("worker") && response.writeHead(404).end();
    const other = await openOtherTab();
    await other.sees("#faces.error p", [/Check your connection/]);
    site.intercept = undefined;
    await other.press("Remove Anna");
    await visitor.seesFaces("Unknown");
    await visitor.seesPeople("Bea1 face");
    await visitor.sees("#plot", []);
  });

  test("full storage is reported, and nothing is half stored", async () => {
    await page.evaluate(() => void Object.assign(rig, { isStorageFull: true }));
    await visitor.pick("#add-photos", "0.jpg");
    await visitor.giveName("Anna");
    await visitor.isTold(/^Nothing was saved.* Free some space/);
    await page.evaluate(() => void Object.assign(rig, { isStorageFull: false }));
    await visitor.seesPeople();
  });

  test("after a failed download and refused storage, the page says what to do, and then works", async () => {
    site.intercept = (path, _, response) => path.includes("faceres") && response.writeHead(503).end();
    const other = await openOtherTab("?no-storage");
    await other.open("0.jpg");
    await other.sees("#faces.error p", [/^The face models could not be downloaded\. Check your connection/]);
    await other.sees("#people .error", [/forgotten when this tab closes.* allow this site/]);
    expect(await other.outOfView(".error")).toEqual([]);
    site.intercept = undefined;
    await other.press("Try again");
    await other.seesFaces("Unknown");
    await other.press(".box");
    await other.giveName("Anna");
    await other.seesFaces("Anna");
  });
}
