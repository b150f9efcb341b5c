// On x86 without VNNI, ONNX Runtime adds pairs of 8-bit products in 16 bits, where large ones are cut off.

import * as tf from "@tensorflow/tfjs-core";
import { useEightBits } from "./graph/eight-bit";
import { encodeModel } from "./graph/encode";
import { record } from "./recorder";
import type { Runtime } from "./runtime";

const CHANNELS = 16;
const answers = new WeakMap<Runtime, Promise<boolean>>();

async function sumsTheLargestProducts(runtime: Runtime): Promise<boolean> {
  const shape = [1, 1, 1, CHANNELS];
  const { inputs, outputs, ranges } = record(
    {
      name: "probe",
      inputs: { x: { shape } },
      constants: { ones: { shape: [1, 1, CHANNELS, CHANNELS], data: new Float32Array(CHANNELS ** 2).fill(1) } },
      step({ x }, { ones }) {
        const y = tf.conv2d(x as tf.Tensor4D, ones as tf.Tensor4D, 1, "valid");
        return {
          outputs: { y },
          ranges: new Map([
            [x, [0, 1]],
            [y, [0, CHANNELS]],
          ]),
        };
      },
    },
    new Map(),
  );
  useEightBits([outputs.y], ranges);
  const model = encodeModel({ name: "probe", inputs: Object.entries(inputs), outputs: Object.entries(outputs) });
  const session = await runtime.openProbe(model);
  try {
    const { y } = await session.run({ x: new runtime.library.Tensor(new Float32Array(CHANNELS).fill(1), shape) });
    return (y.data as Float32Array).every((sum) => sum > CHANNELS - 0.5);
  } finally {
    await session.release();
  }
}

/** Only on a CPU that convolves in 8 bits without error. */
export async function mayUseEightBits(runtime: Runtime): Promise<boolean> {
  if (!runtime.eightBit || runtime.provider !== "cpu") return false;
  const answer = answers.get(runtime) ?? sumsTheLargestProducts(runtime).catch(() => false);
  answers.set(runtime, answer);
  return answer;
}
