import * as tf from "@tensorflow/tfjs-core";

/**
 * Makes `tf.grads` work. In Node, tfjs-core alone has no gradients, and the module that defines them loads only through a
 * bundler, so our build carries a copy. Does nothing where they are registered already.
 */
export async function registerGradients(): Promise<void> {
  if (tf.getGradient("Abs") && tf.getGradient("ZerosLike")) return;
  await import("@tensorflow/tfjs-core/dist/register_all_gradients.js");
}
