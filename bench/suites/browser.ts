// The same photos on WASM in Chromium, through our package and through Human, each from a page built by Vite.

import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  buildWithVite,
  chromiumPath,
  launchChromium,
  NO_CHROMIUM,
  serve,
} from "../../packages/browser/test/support/chromium";
import { demoPhotos } from "../../test/support/data";
import type { Library, Task, Timing } from "../browser/main";
import { CLIP_FRAMES, composeClip } from "../photos/clip";
import { sampleOf, withFaces } from "../photos/one-at-a-time";
import { type Figures, Missing, median, type Row, type Suite } from "../support/suite";

const inRepository = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const JPEG = "JPEG to embeddings, on WASM";
const SETS: Record<string, { feature: string; size: string; photos: string; task?: Task }> = {
  portraits: { feature: JPEG, size: "20 portraits of 250 px", photos: "portraits" },
  groups: { feature: JPEG, size: "4 group photos of 500 px", photos: "groups" },
  large: { feature: JPEG, size: "6 group photos of 1,920 px", photos: "large" },
  enroll: { feature: "Enrol in IndexedDB (Human only embeds)", size: "200 portraits", photos: "many", task: "enroll" },
  identify: {
    feature: "Identify among those (Human only embeds)",
    size: "20 portraits",
    photos: "portraits",
    task: "identify",
  },
};

interface Visit {
  library: Library;
  folder: string;
  firstOnly?: boolean;
  photos: Record<string, string[]>;
}

/** A first visit, in a new browser with nothing cached. */
async function visit({ library, folder, photos, firstOnly }: Visit): Promise<Record<string, number>> {
  const site = await serve({
    "/human/": inRepository("node_modules/@vladmandic/human/models"),
    "/wasm/": inRepository("node_modules/@tensorflow/tfjs-backend-wasm/dist"),
    "/": folder,
  });
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.goto(site.url);
    const call = <Result>(name: string, argument: unknown): Promise<Result> =>
      page.evaluate(`bench.${name}(${JSON.stringify(argument)})`);
    const firstMs = await call<number>("start", { library, photo: photos.warmUp[0] });
    const bytes = [...site.sent].reduce((sum, [path, size]) => sum + (path.endsWith(".jpg") ? 0 : size), 0);
    const figures: Record<string, number> = { firstMs, MB: bytes / 1e6 };
    if (firstOnly) return figures;
    await call("time", { urls: photos.warmUp });
    for (const [set, { photos: name, task }] of Object.entries(SETS)) {
      // As in photos/one-at-a-time.ts, the second pass is timed.
      if (!task) await call("time", { urls: photos[name] });
      const { ms, faces } = await call<Timing>("time", { urls: photos[name], task });
      if (faces === 0) throw new Error("No face was found, so the time means nothing.");
      Object.assign(figures, { [set]: ms, [`${set} faces`]: faces });
    }
    const stallMs = await call<number>("longestStall", null);
    return {
      ...figures,
      stallMs,
      fps: await call<number>("framesASecond", { url: "/three.mp4", frames: CLIP_FRAMES }),
    };
  } finally {
    await browser.close();
    site.close();
  }
}

/** A lone start varies by a third. */
const FIRST_VISITS = 3;

/** The first visit's figures, with the median of all the starts. */
function overVisits(visits: Figures[]): Figures {
  const starts = visits.map((figures) => figures("firstMs"));
  const firstMs = starts.find((start) => typeof start === "string") ?? median(starts as number[]);
  return (name) => (name === "firstMs" ? firstMs : visits[0](name));
}

export const suite: Suite = {
  contenders: { visit },
  async rows(bench) {
    if (!chromiumPath) throw new Missing(`no ${NO_CHROMIUM}`);
    const [portraits, groups] = [sampleOf("lfw", 23), sampleOf("groups", 4)];
    const folder = join(bench.scratch, "site");
    await buildWithVite(inRepository("bench/browser"), folder);
    const publish = (set: string, files: string[]): string[] => {
      mkdirSync(join(folder, set));
      return files.map((file, index) => {
        copyFileSync(file, join(folder, set, `${index}.jpg`));
        return `/${set}/${index}.jpg`;
      });
    };
    const photos = {
      warmUp: publish("warm-up", [...portraits.slice(0, 3), groups[0]]),
      portraits: publish("portraits", portraits.slice(3)),
      groups: publish("groups", groups),
      large: publish("large", demoPhotos),
      many: publish("many", sampleOf("lfw", 200)),
    };
    composeClip(join(folder, "three.mp4"));
    // The machine's first run of Chromium reads it from disk, which would count against whoever came first.
    await bench.measure("visit", { library: "rrnn", folder, photos, firstOnly: true });
    const visits: Record<Library, Figures[]> = { rrnn: [], Human: [] };
    for (let round = 0; round < FIRST_VISITS; round++) {
      for (const [library, made] of Object.entries(visits)) {
        made.push(await bench.measure("visit", { library, folder, photos, firstOnly: round > 0 }));
      }
    }
    const [ours, theirs] = [overVisits(visits.rrnn), overVisits(visits.Human)];

    const row = (feature: string, figure: string, size: string, unit = "ms"): Row => {
      const counted = (name: string, figures: Figures): string =>
        figure in SETS ? withFaces(name, () => figures(`${figure} faces`)) : name;
      const peer = counted("Human on WASM in Chromium", theirs);
      return {
        feature,
        interface: "browser",
        size: counted(size, ours),
        unit,
        ours: ours(figure),
        peer,
        theirs: theirs(figure),
      };
    };
    return [
      ...Object.entries(SETS).map(([set, { feature, size }]) => row(feature, set, size)),
      row("Video file to timeline (every frame looked at)", "fps", "640 x 480, three faces", "frames/s"),
      row("First load", "MB", "code and weights, uncompressed", "MB"),
      row("Time to the first result", "firstMs", "a portrait, nothing cached, over loopback"),
      row("Longest stall of the page", "stallMs", "loading, and all the photos"),
    ];
  },
};
