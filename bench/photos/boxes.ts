// Prints a peer's boxes on WIDER FACE, for `rrnn eval wider --beside`.
// Usage: npx tsx bench/photos/boxes.ts <WIDER FACE's folder> <Human, face-api, or YuNet's ONNX file>

import { spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { type Box, Picture } from "@rrnn/align-rotate";
import { readWider } from "@rrnn/datasets";
import { NO_TFJS_NODE, tfjsNodeEnv } from "../../test/support/tfjs-node";
import { YUNET_SCORE } from "../detection/yunet";

type Find = (jpeg: Uint8Array) => Promise<{ box: Box }[]>;

/** One pass at the photo's own size, as OpenCV makes. */
async function loadYunet(file: string): Promise<Find> {
  const { createBackend, decodePhoto } = await import("@rrnn/node");
  const { yunetDetector } = await import("@rrnn/models/internal");
  const yunet = await yunetDetector(await readFile(file), await createBackend());
  return async (jpeg) => {
    const picture = new Picture((await decodePhoto(jpeg)).image);
    const size = 32 * Math.ceil(Math.max(picture.width, picture.height) / 32);
    const view = picture.draw({ centre: { x: size / 2, y: size / 2 }, span: size, roll: 0, size });
    return (await yunet.detect(view)).filter(({ score }) => score >= YUNET_SCORE);
  };
}

const [folder, peer, ready] = process.argv.slice(2);
if (!peer) throw new Error("Name WIDER FACE's folder, and then Human, face-api or YuNet's ONNX file.");
const library = peer === "Human" || peer === "face-api" ? peer : undefined;
if (library && !ready) {
  // tfjs-node needs its variables before Node starts.
  const env = tfjsNodeEnv();
  if (!env) throw new Error(`There is no ${NO_TFJS_NODE}.`);
  const command = [...process.execArgv, ...process.argv.slice(1), "ready"];
  process.exit(spawnSync(process.execPath, command, { env: { ...process.env, ...env }, stdio: "inherit" }).status ?? 1);
}
const find = await (library ? (await import("./peers")).loadPeer({ library, runtime: "tfjs-node" }) : loadYunet(peer));
for (const { file } of await readWider(folder)) {
  for (const { box } of await find(await readFile(file))) console.log(JSON.stringify({ file, box }));
}
