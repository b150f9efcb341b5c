import { readFileSync } from "node:fs";
import { parseNetworkFile } from "../../src/pretrained/network-file";
import { NetworkWriter, readTfjsWeights, type SourceTensor } from "./writer";

/** Each stage opens with a block that halves the map, then has this many plain residual blocks. */
const STAGES = [
  { opening: "conv64_down", channels: 64, plain: 3 },
  { opening: "conv128_down", channels: 128, plain: 2 },
  { opening: "conv256_down", channels: 256, plain: 2 },
  { opening: "conv256_down_out", channels: 256, plain: 0 },
];

/** dlib's ResNet-29 for 150 px crops. Its weights are published without a graph, so this lays out the layers. */
export function buildResNet29(path: string): Buffer {
  const [{ weights: entries }] = JSON.parse(readFileSync(`${path}-weights_manifest.json`, "utf8"));
  const weights = readTfjsWeights(entries, `${path}.bin`);
  const writer = new NetworkWriter();
  const source = (name: string): SourceTensor => weights.get(name) as SourceTensor;
  const valuesOf = (name: string): Float32Array => {
    const scratch = new NetworkWriter();
    const stored = scratch.store(source(name));
    return parseNetworkFile(scratch.finish({})).read(stored);
  };

  const conv = (name: string, from: number, stride: number, activation?: "relu"): number => {
    const [scale, shift] = [valuesOf(`${name}/scale/weights`), valuesOf(`${name}/scale/biases`)];
    const bias = valuesOf(`${name}/conv/bias`).map((value, channel) => value * scale[channel] + shift[channel]);
    return writer.add({
      op: "conv",
      from,
      stride,
      padding: stride === 1 ? "same" : "valid",
      filter: writer.store(source(`${name}/conv/filters`)),
      scale: writer.store(source(`${name}/scale/weights`)),
      bias: writer.store({ shape: [bias.length], encoding: { type: "float32" }, bytes: Buffer.from(bias.buffer) }),
      activation,
    });
  };
  const branch = (name: string, from: number, stride: number): number =>
    conv(`${name}/conv2`, conv(`${name}/conv1`, from, stride, "relu"), 1);
  const join = (from: number, other: number): number =>
    writer.add({ op: "relu", from: writer.add({ op: "add", from, other }) });
  const plainBlocks = (channels: number, count: number, from: number): number => {
    let top = from;
    for (let block = 1; block <= count; block++) top = join(branch(`conv${channels}_${block}`, top, 1), top);
    return top;
  };

  let top = writer.add({
    op: "maxPool",
    from: conv("conv32_down", 0, 2, "relu"),
    size: 3,
    stride: 2,
    padding: "valid",
  });
  top = plainBlocks(32, 3, top);
  let [side, depth] = [35, 32];
  for (const { opening, channels, plain } of STAGES) {
    let main = branch(opening, top, 2);
    let skip = writer.add({ op: "avgPool", from: top, size: 2, stride: 2, padding: "valid" });
    // On an even side the 3x3 branch comes out one short of the pooled one. dlib fills the gap with zeros.
    if (side % 2 === 0) main = writer.add({ op: "pad", from: main, after: [1, 1, 0] });
    if (channels > depth) skip = writer.add({ op: "pad", from: skip, after: [0, 0, channels - depth] });
    top = plainBlocks(channels, plain, join(main, skip));
    [side, depth] = [Math.floor(side / 2), channels];
  }
  const pooled = writer.add({ op: "mean", from: top });
  const filter = writer.store({ ...source("fc"), shape: [1, 1, 256, 128] });
  return writer.finish({ features: writer.add({ op: "conv", from: pooled, stride: 1, padding: "valid", filter }) });
}
