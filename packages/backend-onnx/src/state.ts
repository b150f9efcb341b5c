import type { State, TensorData } from "@rrnn/core";
import { checkStateWrite, checkTensors, closedError, shapeInState } from "@rrnn/core/backend-kit";
import { createQueue, mapValues, type Shapes, sizeOf } from "@rrnn/core/internal";
import type { Tensor } from "onnxruntime-node";
import { download } from "./device";
import type { Runtime } from "./runtime";

/**
 * Arrays that ONNX Runtime reads where they lie. A tensor that gets updated has two: a run reads one and writes the
 * other, and then they swap. So a run allocates nothing, and one that fails changes nothing. `LateUpdates` needs only one.
 * What a run leaves on the GPU stays there, in place of its array.
 */
export class OnnxState implements State {
  readonly shapes: Shapes;
  /** Orders the runs, reads and writes of every program that shares this state. */
  readonly queue = createQueue();
  private current: Record<string, Float32Array>;
  private spare = new Map<string, Float32Array>();
  private onDevice = new Map<string, Tensor>();
  private disposed = false;

  constructor(
    readonly runtime: Runtime,
    values: Record<string, TensorData>,
  ) {
    this.shapes = checkTensors(values);
    this.current = mapValues(values, ({ data }) => data.slice());
  }

  checkOpen(): void {
    if (this.disposed) throw closedError("The state");
  }

  currentOf(name: string): Float32Array | Tensor {
    return this.onDevice.get(name) ?? this.current[name];
  }

  spareOf(name: string): Float32Array {
    const array = this.spare.get(name) ?? new Float32Array(sizeOf(shapeInState(this.shapes, name)));
    this.spare.set(name, array);
    return array;
  }

  update(name: string, values: Float32Array | Tensor): void {
    this.onDevice.get(name)?.dispose();
    this.onDevice.delete(name);
    if (values === this.spare.get(name)) this.spare.set(name, this.current[name]);
    if (ArrayBuffer.isView(values)) {
      this.current[name] = values;
    } else {
      this.onDevice.set(name, values);
      delete this.current[name];
    }
  }

  /** Brings tensors back from the GPU. Call it from the queue. */
  async recall(names: readonly string[] = [...this.onDevice.keys()]): Promise<void> {
    const away = [...this.onDevice].filter(([name]) => names.includes(name));
    if (away.length === 0) return;
    const arrays = await download(this.runtime, Object.fromEntries(away));
    for (const [name, array] of Object.entries(arrays)) this.update(name, array);
  }

  async read(names: readonly string[] = [...this.shapes.keys()]): Promise<Record<string, TensorData>> {
    this.checkOpen();
    const shapes = Object.fromEntries(names.map((name) => [name, shapeInState(this.shapes, name)]));
    return this.queue(async () => {
      await this.recall(Object.keys(shapes));
      return mapValues(shapes, (shape, name) => ({ shape: [...shape], data: this.current[name].slice() }));
    });
  }

  write(values: Record<string, TensorData>): void {
    this.checkOpen();
    checkStateWrite(this.shapes, values);
    const copies = mapValues(values, ({ data }) => data.slice());
    void this.queue(() => {
      for (const [name, copy] of Object.entries(copies)) this.update(name, copy);
    });
  }

  dispose(): void {
    this.disposed = true;
    void this.queue(() => {
      this.current = {};
      this.spare.clear();
      for (const tensor of this.onDevice.values()) tensor.dispose();
      this.onDevice.clear();
    });
  }
}
