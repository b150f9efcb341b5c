export { EMBEDDING_SIZE, INPUT_SIZE, type Layer, TRUNK } from "./architecture";
export { CROP_BYTES, writeAugmentedCrop, writeCrop } from "./augment";
export { nn4TrainingPass, type TrainingPass } from "./backpropagation";
export type { Example } from "./batches";
export { checkFc1Options, FC1_OPTION_NAMES, type Fc1Options, type LabelledVector, trainFc1 } from "./fc1";
export { type ConvolutionPass, convolution, imageConvolution } from "./layers/convolution";
export { type BatchNormPass, batchNormRelu, lrn } from "./layers/normalization";
export { averagePool, l2Pool, maxPool, zeroPad } from "./layers/pooling";
export type { Pass } from "./layers/rows";
export { type Loss, softmaxKlLoss, tripletLoss } from "./losses";
export {
  centreFc1,
  decodeNn4,
  encodeNn4,
  type Nn4Model,
  nn4Computation,
  OPENFACE_TEMPLATE,
  type Template,
  WHOLE_FACE_TEMPLATE,
} from "./model";
export { nn4 } from "./network";
export { checkNn4Options, NN4_OPTION_NAMES, type Nn4Data, type Nn4Options, trainNn4, untrainedNn4 } from "./train";
export { type Objective, trainableNn4 } from "./trainable";
export { isTrainable, nn4Shapes, openFaceShapes } from "./weights";
