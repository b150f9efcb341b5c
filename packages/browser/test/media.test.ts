// Photos and video, where browsers differ.

import { readFileSync, writeFileSync } from "node:fs";
import sharp from "sharp";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { available, hasProgram } from "../../../test/support/data";
import { FORMS } from "../../../test/support/forms";
import { ffmpeg, turnedClockwise } from "../../../test/support/video";
import { launchChromium } from "./support/chromium";
import { firefoxPath, launchFirefox, NO_FIREFOX } from "./support/firefox";
import { hasChromium, useKitSite } from "./support/kit";

const hasFirefox = available(firefoxPath, NO_FIREFOX);
const hasFfmpeg = hasProgram("ffmpeg");
const FILES = ["exif-6.jpg", "progressive.jpg", "alpha.png", "still.gif", "lossy.webp", "24-bit.bmp"];

declare const recognizer: Awaited<ReturnType<typeof kit.createRecognizer>>;
declare const gallery: Awaited<ReturnType<typeof kit.openGallery>>;

describe.skipIf(!hasChromium && !hasFirefox)("media", () => {
  const { files, site } = useKitSite();
  beforeAll(async () => {
    const png = await sharp(`${files}/0.jpg`).resize(192, 160).png().toBuffer();
    for (const name of FILES) writeFileSync(`${files}/${name}`, await FORMS[name](png));
    if (!hasFfmpeg) return;
    const sideways = ["-vf", "transpose=cclock,format=yuv420p", "-c:v", "libvpx-vp9", "-deadline", "realtime"];
    ffmpeg("-loop", "1", "-t", "1", "-r", "3", "-i", `${files}/alpha.png`, ...sideways, `${files}/stored.mp4`);
    writeFileSync(`${files}/phone.mp4`, turnedClockwise(readFileSync(`${files}/stored.mp4`)));
  });

  for (const [name, launch, isThere] of [
    ["Chromium", launchChromium, hasChromium],
    ["Firefox", launchFirefox, hasFirefox],
  ] as const) {
    describe.skipIf(!isThere)(`in ${name}`, () => {
      let [browser, page] = [];
      beforeAll(async () => {
        browser = await launch();
        page = await browser.newPage();
        await page.goto(site().url);
        await page.evaluate(async () => {
          const [recognizer, gallery] = [
            await kit.createRecognizer({ backend: "wasm" }),
            await kit.openGallery("people"),
          ];
          await recognizer.enroll(gallery, "Ada", await kit.file("0.jpg"));
          Object.assign(globalThis, { recognizer, gallery });
        });
      });
      afterAll(() => browser?.close());

      test("names the enrolled person in a group, and nobody else", async () => {
        const names = await page.evaluate(async () => {
          const faces = await recognizer.identify(gallery, await kit.file("group.jpg"));
          return faces.sort((a, b) => a.box.x - b.box.x).map(({ name }) => name);
        });
        expect(names).toEqual(["Ada", null, null]);
      });

      test("tells a HEIC photo by its content, and says to convert it", async () => {
        const failure = await page.evaluate(() =>
          kit.failure(recognizer.detect(new File(["\0\0\0\x18ftypheic\0\0\0\0mif1heic"], "phone.jpg"))),
        );
        expect(failure).toMatch(/^IMAGE_UNSUPPORTED: phone.jpg is a HEIC photo.*Convert it to JPEG/);
      });

      test.each(FILES)("reads %s, and refuses it when it is cut short", async (name) => {
        const outcomes = await page.evaluate(async (name) => {
          const file = await kit.file(name);
          const cuts = [0.5, 0.9].map((share) => file.slice(0, Math.round(share * file.size)));
          const whole = name.endsWith(".jpg") ? [file.slice(0, -2), new Blob([file, "a maker's trailer"])] : [file];
          const names = await Promise.all(
            whole.map(async (form) => (await recognizer.identify(gallery, form))[0].name),
          );
          return [...new Set(names), ...(await Promise.all(cuts.map((cut) => kit.failure(recognizer.detect(cut)))))];
        }, name);
        expect(outcomes).toEqual(["Ada", ...Array(2).fill(expect.stringMatching(/^IMAGE_UNSUPPORTED: .*damaged/))]);
      });

      test.skipIf(!hasFfmpeg)("reads a video file that gives no frame until load(), as on iOS", async () => {
        const tracks = await page.evaluate(async () => {
          const { prototype } = HTMLVideoElement;
          Object.defineProperty(prototype, "readyState", { value: prototype.HAVE_METADATA, configurable: true });
          prototype.load = function () {
            delete prototype.readyState;
            delete prototype.load;
            this.load();
          };
          return (await recognizer.identifyVideo(gallery, await kit.file("phone.mp4"), { rate: 1 })).tracks;
        });
        expect(tracks).toMatchObject([{ name: "Ada" }]);
      });

      test.skipIf(!hasFfmpeg)(
        "takes a phone's video upright, as an element that has not played and as a file",
        async () => {
          const { faces, paused, watched } = await page.evaluate(async () => {
            const [file, video] = [await kit.file("phone.mp4"), document.createElement("video")];
            video.src = URL.createObjectURL(file);
            const faces = await recognizer.identify(gallery, video);
            const watched = [];
            for await (const { time, dropped } of recognizer.watch(gallery, file, { rate: 4 })) {
              watched.push([time, dropped]);
            }
            const { tracks } = await recognizer.identifyVideo(gallery, file, { rate: 2 });
            return { faces: [...faces, ...tracks], paused: video.paused, watched };
          });
          expect([paused, watched]).toEqual([true, [0, 0.25, 0.5, 0.75].map((time) => [time, 0])]);
          expect(faces).toMatchObject([{ name: "Ada" }, { name: "Ada" }]);
          expect(Math.abs(faces[0].roll)).toBeLessThan(30);
          expect(Math.abs(faces[0].box.x - faces[1].box.x)).toBeLessThan(5);
        },
      );
    });
  }

  test.skipIf(!hasFirefox)("says so when Firefox hides a canvas's pixels", async () => {
    const browser = await launchFirefox({ "privacy.resistFingerprinting": true });
    try {
      const page = await browser.newPage();
      await page.goto(site().url);
      const failure = await page.evaluate(async () => {
        const recognizer = await kit.createRecognizer({ backend: "wasm" });
        return kit.failure(recognizer.detect(await kit.file("0.jpg")));
      });
      expect(failure).toMatch(/^FILE_UNREADABLE: 0.jpg .*resistFingerprinting/);
    } finally {
      await browser.close();
    }
  });
});
