// Where everything lies in a program's memory.

import { sizeOf } from "@rrnn/core/internal";
import { countUses, inOrder, type Node, sourcesOf } from "./graph";
import { SPARE_PIXELS } from "./kernels";

const LINE = 64;
const PAGE = 65_536;

/** Hands out byte addresses, and then makes a memory that holds the tables. Address 0 means "none". */
export class Layout {
  #end = LINE;
  readonly #tables: ((memory: ArrayBuffer) => void)[] = [];

  reserve(bytes: number): number {
    const address = this.#end;
    this.#end += Math.ceil(bytes / LINE) * LINE;
    return address;
  }

  store(table: Uint32Array): number {
    const address = this.reserve(table.byteLength);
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

/** A buffer for each node. One that has been read for the last time is used again, while it is still in cache. */
export function placeNodes(outputs: readonly Node[], layout: Layout): Map<Node, number> {
  const uses = countUses(outputs);
  const buffers = new Map<Node, { address: number; bytes: number }>();
  const free: { address: number; bytes: number }[] = [];
  for (const node of inOrder(outputs)) {
    // The kernels write spare pixels, and a block of channels beyond them.
    const bytes = 4 * (sizeOf(node.size) + SPARE_PIXELS * node.size[2] + 8);
    const fitting = free.findLastIndex((buffer) => buffer.bytes >= bytes);
    buffers.set(node, fitting < 0 ? { address: layout.reserve(bytes), bytes } : free.splice(fitting, 1)[0]);
    for (const source of sourcesOf(node)) {
      const left = (uses.get(source) ?? 0) - 1;
      uses.set(source, left);
      if (left === 0) free.push(buffers.get(source) as (typeof free)[number]);
    }
  }
  return new Map(Array.from(buffers, ([node, { address }]) => [node, address]));
}
