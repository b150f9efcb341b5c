import * as tf from "@tensorflow/tfjs-core";
import { L2_POOL_EPSILON } from "../architecture";
import { chain, PADDING, type Pass, pickRows, spreadRows, type Taps, taps, windowTable } from "./rows";

const SIZE = 3;

/** The largest of three taps along one axis. Of equal values, the first gets the gradient. */
function largestOfThree(x: tf.Tensor, vertical: Taps, horizontal: Taps): Pass {
  const [height, width, batch, channels] = x.shape;
  const table = windowTable(vertical, horizontal, width);
  const outputs = table.length / SIZE;
  const { y, secondWins, thirdWins } = tf.tidy(() => {
    const [first, second, third] = [0, 1, 2].map((tap) =>
      pickRows(x, height * width, table.slice(tap * outputs, (tap + 1) * outputs)),
    );
    const best = tf.maximum(first, second);
    return { y: tf.maximum(best, third), secondWins: tf.greater(second, first), thirdWins: tf.greater(third, best) };
  });
  return {
    y: tf.reshape(y, [vertical[0].length, horizontal[0].length, batch, channels]),
    backward(dy) {
      const flat = tf.reshape(dy, [outputs, -1]);
      const third = tf.mul(flat, tf.cast(thirdWins, "float32"));
      const rest = tf.sub(flat, third);
      const second = tf.mul(rest, tf.cast(secondWins, "float32"));
      const byTap = tf.concat([tf.sub(rest, second), second, third]);
      return { dx: tf.reshape(spreadRows(byTap, height * width, table), x.shape), gradients: {} };
    },
  };
}

/** 3x3 with stride 2, one axis at a time. */
export function maxPool(x: tf.Tensor, padding: number): Pass {
  const [height, width] = x.shape;
  // A tap that falls outside reads the window's centre again, which cannot change the maximum.
  const pooled = (length: number): Taps => {
    const all = taps(length, SIZE, 2, padding);
    return all.map((positions) => positions.map((at, output) => (at === PADDING ? all[1][output] : at)));
  };
  const rows = largestOfThree(x, pooled(height), taps(width, 1, 1, 0));
  return chain([rows, largestOfThree(rows.y, taps(rows.y.shape[0], 1, 1, 0), pooled(width))]);
}

/** The length of each 3x3 window, with stride 3. */
export function l2Pool(x: tf.Tensor): Pass {
  const [height, width, batch, channels] = x.shape;
  const [vertical, horizontal] = [height, width].map((length) => taps(length, SIZE, SIZE, 0));
  const table = windowTable(vertical, horizontal, width);
  const windows = tf.reshape(pickRows(x, height * width, table), [SIZE * SIZE, -1]);
  const y = tf.tidy(() => tf.sqrt(tf.add(tf.sum(tf.square(windows), 0), L2_POOL_EPSILON)));
  return {
    y: tf.reshape(y, [vertical[0].length, horizontal[0].length, batch, channels]),
    backward(dy) {
      const dWindows = tf.mul(windows, tf.div(tf.reshape(dy, [-1]), y));
      return { dx: tf.reshape(spreadRows(dWindows, height * width, table), x.shape), gradients: {} };
    },
  };
}

export function zeroPad(x: tf.Tensor, before: number, after: number): Pass {
  const [height, width, batch, channels] = x.shape;
  const padded = (length: number): Taps => [
    Array.from({ length: before + length + after }, (_, at) =>
      at >= before && at < before + length ? at - before : PADDING,
    ),
  ];
  const table = windowTable(padded(height), padded(width), width);
  const shape = [before + height + after, before + width + after, batch, channels];
  return {
    y: tf.reshape(pickRows(x, height * width, table), shape),
    backward: (dy) => ({ dx: tf.reshape(spreadRows(dy, height * width, table), x.shape), gradients: {} }),
  };
}

/** The mean of a whole map: batch x channels. */
export function averagePool(x: tf.Tensor): Pass {
  const [height, width, batch, channels] = x.shape;
  const pixels = height * width;
  return {
    y: tf.reshape(tf.mean(tf.reshape(x, [pixels, -1]), 0), [batch, channels]),
    backward: (dy) => ({ dx: tf.reshape(tf.tile(tf.div(dy, pixels), [pixels, 1]), x.shape), gradients: {} }),
  };
}
