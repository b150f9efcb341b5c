// Where everything lies in a program's memory.

import { sizeOf } from "@rrnn/core/internal";
import { countUses, inOrder, type Node, type Size, sourcesOf } from "./graph";

const LINE = 64;
const PAGE = 65_536;

/** Hands out byte addresses, and then makes a memory that holds the tables. Address 0 means "none". */
export class Layout {
  #end = LINE;
  readonly #stored = new Map<string, number>();
  readonly #tables: ((memory: ArrayBuffer) => void)[] = [];

  reserve(bytes: number): number {
    const address = this.#end;
    this.#end += Math.ceil(bytes / LINE) * LINE;
    return address;
  }

  /** Layers of one shape have one `key`, and share the table. */
  store(key: string, make: () => Uint32Array): number {
    const known = this.#stored.get(key);
    if (known) return known;
    const table = make();
    const address = this.reserve(table.byteLength);
    this.#stored.set(key, address);
    this.#tables.push((memory) => new Uint32Array(memory, address).set(table));
    return address;
  }

  /** For weights, which are too large to be written twice. `fill` is called once the memory exists. */
  storeFloats(length: number, fill: (floats: Float32Array) => void): number {
    const address = this.reserve(4 * length);
    this.#tables.push((memory) => fill(new Float32Array(memory, address, length)));
    return address;
  }

  createMemory(): WebAssembly.Memory {
    const pages = Math.ceil(this.#end / PAGE);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    for (const write of this.#tables.splice(0)) write(memory.buffer);
    return memory;
  }
}

/** An image in memory. `start` and `pitch`, which leads from one row to the next, count floats. */
export interface Placed {
  start: number;
  pitch: number;
  size: Size;
}

type Padding = Extract<Node, { op: "pad" }>;

/** The nodes that are written straight into their padding. Only the kernels can work on rows that lie apart. */
function framesOf(outputs: readonly Node[]): Map<Node, Padding> {
  const nodes = inOrder(outputs);
  const frames = new Map<Node, Padding>();
  for (const node of nodes) {
    if (node.op !== "pad" || node.size[2] !== node.source.size[2]) continue;
    const { source } = node;
    const others = nodes.filter((other) => other !== node && sourcesOf(other).includes(source));
    if ([source, ...others].every((each) => "window" in each) && !outputs.includes(source)) frames.set(source, node);
  }
  return frames;
}

/** A place for each node. A buffer that has been read for the last time is used again, while it is still in cache. */
export function placeNodes(outputs: readonly Node[], layout: Layout): Map<Node, Placed> {
  const [uses, frames] = [countUses(outputs), framesOf(outputs)];
  const places = new Map<Node, Placed>();
  const buffers = new Map<Node, { start: number; length: number; readers: number }>();
  const free: { start: number; length: number }[] = [];
  for (const node of inOrder(outputs)) {
    if (!places.has(node)) {
      const frame = frames.get(node);
      const { size } = frame ?? node;
      // A lone block of channels spills beyond the last pixel.
      const needed = sizeOf(size) + 8;
      const fitting = free.findLastIndex(({ length }) => length >= needed);
      const room = fitting < 0 ? { start: layout.reserve(4 * needed) / 4, length: needed } : free.splice(fitting, 1)[0];
      const [buffer, pitch] = [{ ...room, readers: 0 }, size[1] * size[2]];
      const put = (tenant: Node, offset: number): void => {
        places.set(tenant, { start: room.start + offset, pitch, size: tenant.size });
        buffers.set(tenant, buffer);
        buffer.readers += uses.get(tenant) ?? 0;
      };
      put(node, frame ? frame.top * pitch + frame.left * size[2] : 0);
      if (frame) put(frame, 0);
    }
    for (const source of sourcesOf(node)) {
      const buffer = buffers.get(source);
      if (buffer && --buffer.readers === 0) free.push(buffer);
    }
  }
  return places;
}
