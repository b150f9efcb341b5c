// RRNN as one would write it in tfjs: a loop over steps, and the optimizer's own `minimize`.

import { createRandom } from "@rrnn/core/contracts";
import type * as Tfjs from "@tensorflow/tfjs-core";
import { medianMs } from "../support/suite";
import type { Workload } from "./workload";

export function stepMs(tf: typeof Tfjs, workload: Workload): Promise<number> {
  const { inputs, hidden, batch, steps, classes, optimizer, runs, warmUps } = workload;
  const random = createRandom(1);
  const uniform = (rows: number, columns: number, bound: number): Tfjs.Tensor =>
    tf.tensor(
      new Float32Array(rows * columns).map(() => (2 * random.next() - 1) * bound),
      [rows, columns],
    );
  const weight = (rows: number, columns: number): Tfjs.Variable => tf.variable(uniform(rows, columns, hidden ** -0.5));
  const [U, W, V] = [weight(inputs, hidden), weight(hidden, hidden), weight(hidden, inputs)];
  const [b1, b2] = [weight(1, hidden), weight(1, inputs)];
  const classifier = classes > 0 && {
    G: weight(hidden, classes),
    b3: weight(1, classes),
    labels: tf.oneHot(
      Array.from({ length: batch }, () => random.integer(classes)),
      classes,
    ),
  };
  const frames = Array.from({ length: steps }, () => uniform(batch, inputs, 0.9));
  const targets = Array.from({ length: steps }, () => uniform(batch, inputs, 0.9));

  const loss = (): Tfjs.Scalar => {
    const terms: Tfjs.Tensor[] = [];
    const errors: Tfjs.Tensor[] = [];
    let state = tf.zeros([batch, hidden]);
    for (let t = 0; t < steps; t++) {
      state = tf.tanh(tf.add(tf.add(tf.matMul(frames[classifier ? t : 0], U), tf.matMul(state, W)), b1));
      errors.push(tf.sub(tf.tanh(tf.add(tf.matMul(state, V), b2)), targets[t]));
      terms.push(tf.sum(tf.square(errors[t])));
      if (!classifier) continue;
      const logP = tf.logSoftmax(tf.add(tf.matMul(state, classifier.G), classifier.b3));
      terms.push(tf.neg(tf.sum(tf.mul(logP, classifier.labels))));
    }
    if (!classifier) terms.push(tf.mul(0.1, tf.sum(tf.square(tf.div(tf.addN(errors), steps)))));
    return tf.div(tf.addN(terms), batch);
  };
  const rule = optimizer === "sgd" ? tf.train.sgd(1e-4) : tf.train.adam(1e-4);
  return medianMs(() => tf.tidy(() => rule.minimize(loss, true)?.dataSync()), { runs, warmUps });
}
