// Loads assembly/scan.ts, which documents these functions. Arguments are byte addresses and counts.

import { RrnnError } from "@rrnn/core/errors";
import { decodeKernel } from "@rrnn/core/internal";

/** The compiled kernels in base64. The build fills them in. */
declare const PLAIN_KERNEL: string;
declare const RELAXED_KERNEL: string;

interface KernelFunctions {
  floatDistances(queries: number, queryCount: number, records: number, count: number, width: number, out: number): void;
  byteDistances(
    query: number,
    queryScale: number,
    querySquare: number,
    records: number,
    rows: number,
    count: number,
    width: number,
    out: number,
  ): void;
  sketchSegment(records: number, width: number, sketch: number): void;
  scoreSegment(
    queries: number,
    queryCount: number,
    sketch: number,
    width: number,
    scratch: number,
    scores: number,
  ): void;
  shortlist(scores: number, wanted: number, scratch: number, rows: number): number;
}

const PAGE = 65_536;
let compiled: WebAssembly.Module | undefined;

/** The kernel with a memory of its own. The views are replaced when the memory grows. */
export class Kernel {
  readonly run: KernelFunctions;
  bytes = new Uint8Array();
  shorts = new Int16Array();
  words = new Uint32Array();
  floats = new Float32Array();
  readonly #memory = new WebAssembly.Memory({ initial: 0 });
  #used = 0;

  constructor() {
    compiled ??= new WebAssembly.Module(decodeKernel(RELAXED_KERNEL, PLAIN_KERNEL));
    const instance = new WebAssembly.Instance(compiled, { env: { memory: this.#memory } });
    this.run = instance.exports as unknown as KernelFunctions;
  }

  /** Returns the address of `size` zeroed bytes, on a cache line. */
  allocate(size: number): number {
    const address = this.#used;
    const end = address + Math.ceil(size / 64) * 64;
    if (end > this.bytes.length) this.#grow(end);
    this.#used = end;
    return address;
  }

  /** An address for each of `sizes`. */
  allocateAll<Name extends string>(sizes: Record<Name, number>): Record<Name, number> {
    const entries = Object.entries<number>(sizes);
    this.reserve(entries.reduce((sum, [, size]) => sum + size + 64, 0));
    return Object.fromEntries(entries.map(([name, size]) => [name, this.allocate(size)])) as Record<Name, number>;
  }

  /** Makes room for `size` more bytes at once, as every growth may set off a garbage collection. */
  reserve(size: number): void {
    if (this.#used + size > this.bytes.length) this.#grow(this.#used + size);
  }

  #grow(total: number): void {
    try {
      this.#memory.grow(Math.ceil((total - this.bytes.length) / PAGE));
    } catch (cause) {
      const advice = "One index holds up to 4 GB. For more faces, use @rrnn/pgvector.";
      const message = `No memory for an index of ${Math.round(total / 2 ** 20)} MB. ${advice}`;
      throw new RrnnError("LIMIT_EXCEEDED", message, { cause });
    }
    const { buffer } = this.#memory;
    this.bytes = new Uint8Array(buffer);
    this.shorts = new Int16Array(buffer);
    this.words = new Uint32Array(buffer);
    this.floats = new Float32Array(buffer);
  }
}
