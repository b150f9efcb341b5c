// Loads assembly/scan.ts, which documents these functions. Arguments are byte addresses and counts.

import { RrnnError } from "@rrnn/core/errors";

/** The compiled kernel in base64. The build fills it in. */
declare const SCAN_KERNEL: string;

interface KernelFunctions {
  floatDistances(query: number, records: number, count: number, width: number, out: number): void;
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
  fetchRecords(records: number, rows: number, count: number, width: number): number;
  sketchSegment(records: number, width: number, sketch: number): void;
  shortlist(
    query: number,
    kept: number,
    count: number,
    sketch: number,
    width: number,
    wanted: number,
    scratch: number,
    rows: number,
  ): number;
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
    compiled ??= new WebAssembly.Module(Uint8Array.from(atob(SCAN_KERNEL), (letter) => letter.charCodeAt(0)));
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
