// OpenFace's nn4.small2 as data. Inference, training and the weight files all follow this one description.

/** The side of an input crop, in pixels. */
export const INPUT_SIZE = 96;
/** The length of an embedding, before and after `fc1`. */
export const EMBEDDING_SIZE = 128;
/** The channels that the last block hands to the dense layer. */
export const TRUNK_CHANNELS = 736;

export const BATCH_NORM_EPSILON = 1e-5;
/** Keeps the gradient of the L2 pool's square root finite where a whole window is zero. */
export const L2_POOL_EPSILON = 1e-6;
export const LRN = { radius: 2, bias: 1, alpha: 2e-5, beta: 0.75 } as const;

/** A convolution with a bias, then batch norm, then ReLU. The names are OpenFace's. */
export interface Convolution {
  kind: "convolution";
  name: string;
  norm: string;
  size: number;
  stride: number;
  inputs: number;
  outputs: number;
}

export type Layer =
  | Convolution
  /** 3x3 with stride 2. */
  | { kind: "maxPool"; padding: number }
  /** 3x3 with stride 3. */
  | { kind: "l2Pool" }
  | { kind: "lrn" }
  | { kind: "zeroPad"; before: number; after: number }
  /** Each branch takes the same input, and their outputs are joined along the channels. */
  | { kind: "inception"; branches: Layer[][] };

interface Block {
  name: string;
  inputs: number;
  stride: number;
  /** Channels after the reduction, and after the convolution. */
  three: [number, number];
  five?: [number, number];
  pool: "max" | "l2";
  projection?: number;
  padding: [number, number];
  one?: number;
}

// biome-ignore format: a table
const BLOCKS: Block[] = [
  { name: "3a", inputs: 192, stride: 1, three: [96, 128], five: [16, 32], pool: "max", projection: 32, padding: [3, 4], one: 64 },
  { name: "3b", inputs: 256, stride: 1, three: [96, 128], five: [32, 64], pool: "l2", projection: 64, padding: [4, 4], one: 64 },
  { name: "3c", inputs: 320, stride: 2, three: [128, 256], five: [32, 64], pool: "max", padding: [0, 1] },
  { name: "4a", inputs: 640, stride: 1, three: [96, 192], five: [32, 64], pool: "l2", projection: 128, padding: [2, 2], one: 256 },
  { name: "4e", inputs: 640, stride: 2, three: [160, 256], five: [64, 128], pool: "max", padding: [0, 1] },
  { name: "5a", inputs: 1024, stride: 1, three: [96, 384], pool: "l2", projection: 96, padding: [1, 1], one: 256 },
  { name: "5b", inputs: 736, stride: 1, three: [96, 384], pool: "max", projection: 96, padding: [1, 1], one: 256 },
];

function convolution(name: string, inputs: number, outputs: number, size = 1, stride = 1): Convolution {
  return { kind: "convolution", name, norm: name.replace("conv", "bn"), size, stride, inputs, outputs };
}

function inception({ name, inputs, stride, three, five, pool, projection, padding, one }: Block): Layer {
  const prefix = `inception_${name}`;
  const reduced = (size: number, [middle, outputs]: [number, number]): Layer[] => [
    convolution(`${prefix}_${size}x${size}_conv1`, inputs, middle),
    convolution(`${prefix}_${size}x${size}_conv2`, middle, outputs, size, stride),
  ];
  const branches = [reduced(3, three)];
  if (five) branches.push(reduced(5, five));
  branches.push([
    pool === "max" ? { kind: "maxPool", padding: 0 } : { kind: "l2Pool" },
    ...(projection ? [convolution(`${prefix}_pool_conv`, inputs, projection)] : []),
    { kind: "zeroPad", before: padding[0], after: padding[1] },
  ]);
  if (one) branches.push([convolution(`${prefix}_1x1_conv`, inputs, one)]);
  return { kind: "inception", branches };
}

/** From the crop to a 3x3x736 map. The average pool, the dense layer and `fc1` follow. */
export const TRUNK: readonly Layer[] = [
  convolution("conv1", 3, 64, 7, 2),
  { kind: "maxPool", padding: 1 },
  { kind: "lrn" },
  convolution("conv2", 64, 64),
  convolution("conv3", 64, 192, 3),
  { kind: "lrn" },
  { kind: "maxPool", padding: 1 },
  ...BLOCKS.map(inception),
];

export function convolutionsOf(layers: readonly Layer[]): Convolution[] {
  return layers.flatMap((layer) => {
    if (layer.kind === "inception") return layer.branches.flatMap(convolutionsOf);
    return layer.kind === "convolution" ? [layer] : [];
  });
}
