import { join } from "node:path";
import { demoPhotos } from "../../test/support/data";
import { compare, contenders, measurePeer, withFaces } from "../photos/one-at-a-time";
import type { Bench, Row, Suite } from "../support/suite";

async function compareHuge(bench: Bench): Promise<Row[]> {
  const { default: sharp } = await import("sharp");
  const file = join(bench.scratch, "48-megapixels.jpg");
  // An enlarged photo is smooth, and would decode faster than a camera's. The grain gives it a real file's size.
  const noise = { type: "gaussian", mean: 128, sigma: 10 } as const;
  const grain = await sharp({ create: { width: 500, height: 500, channels: 3, background: "grey", noise } })
    .png()
    .toBuffer();
  await sharp(demoPhotos[5])
    .resize(8000, 6000)
    .composite([{ input: grain, tile: true, blend: "overlay" }])
    .jpeg({ quality: 90, optimiseCoding: false })
    .toFile(file);

  const photos = { warmUp: [demoPhotos[0]], files: [file] };
  const ours = await bench.measure("ours", { photos });
  const theirs = await measurePeer(bench, photos, { library: "Human", runtime: "tfjs-node" });
  const size = withFaces("a 48-megapixel photo", ours);
  const row = { interface: "library", size, peer: withFaces("Human on tfjs-node", theirs) } as const;
  return [
    { ...row, feature: "JPEG to embeddings", unit: "ms", ours: ours("ms"), theirs: theirs("ms") },
    { ...row, feature: "Peak memory", unit: "MB", ours: ours("peakMB"), theirs: theirs("peakMB") },
  ];
}

export const suite: Suite = {
  contenders,
  async rows(bench) {
    const photos = { warmUp: demoPhotos.slice(0, 2), files: demoPhotos };
    return [
      ...(await compare(bench, "6 group photos of 1,920 px", photos, "tfjs-node")),
      ...(await compareHuge(bench)),
    ];
  },
};
