// Workers that share a lone photo's network runs, over real message channels.

import { serve, startEngine } from "@rrnn/recognizer/internal";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";

const pixel = (shade) => ({ width: 1, height: 1, data: Uint8Array.of(shade, 0, 0) });

/** A "photo" is a list of shades, and its "faces" are what a network makes of each: twice the shade. */
async function setUp({ backend = "wasm", startMs = 0, beforeRun = (_worker) => {} } = {}) {
  const [ports, ranOn] = [[], []];
  const spawn = () => {
    const { port1, port2 } = new MessageChannel();
    const worker = ports.push(port2) - 1;
    const load = async (_setup, _threads, share) => {
      await new Promise((resume) => setTimeout(resume, startMs));
      const network = share("double", {
        async run({ data }) {
          await beforeRun(worker);
          if (data[0] === 255) throw new Error("too bright");
          ranOn.push(worker);
          return { twice: 2 * data[0] };
        },
      });
      const describe = (shades) => Promise.all([...shades].map(async (it) => (await network.run(pixel(it))).twice));
      return { pipeline: { describe, info: async () => ({ model: {} }) }, backend };
    };
    const port = { post: (message) => port2.postMessage(message), listen: (receive) => port2.on("message", receive) };
    serve(port, load, setImmediate);
    return {
      post: (message, transfer) => port1.postMessage(message, transfer),
      listen: (receive) => port1.on("message", receive),
      onLost: (react) => port1.on("close", () => react("killed")),
      stop: () => port1.close(),
    };
  };
  const engine = await startEngine({}, { workers: 3, spawn, soon: setImmediate, label: () => undefined });
  onTestFinished(() => engine.close());
  const describe = (shades) => engine.describe(Uint8Array.from(shades));
  const untilShared = () =>
    vi.waitFor(
      async () => {
        ranOn.length = 0;
        await describe([1, 2, 3, 4, 5, 6]);
        expect(new Set(ranOn).size).toBe(3);
      },
      { timeout: 20_000, interval: 1 },
    );
  return { describe, untilShared, ports };
}

test("helpers start only once lone photos have taken longer than starting does", async () => {
  const { describe, ports } = await setUp({ startMs: 1000 });
  for (const shade of [1, 2, 3, 4]) await describe([shade, shade]);
  expect(ports).toHaveLength(1);
});

test.each([
  ["wasm", 3],
  ["onnx-cuda", 1],
])("slow lone photos on %s end up with %i workers", async (backend, workers) => {
  const { describe, ports } = await setUp({ backend, beforeRun: () => new Promise((go) => setTimeout(go, 150)) });
  for (const shade of [1, 2, 3, 4]) await describe([shade]);
  expect(ports).toHaveLength(workers);
});

test("each run gets its own answer, whether photos come alone or together", async () => {
  const { describe, untilShared } = await setUp();
  await untilShared();
  const property = fc.asyncProperty(fc.array(fc.array(fc.nat(254)), { maxLength: 4 }), async (photos) => {
    const expected = photos.map((shades) => shades.map((shade) => 2 * shade));
    expect(await Promise.all(photos.map(describe))).toEqual(expected);
  });
  await fc.assert(property, { seed: 18, numRuns: 60 });
});

test("a helper that dies loses nothing", async () => {
  let isDoomed = false;
  const { describe, untilShared, ports } = await setUp({
    beforeRun: (worker) => (isDoomed && worker > 0 ? new Promise(() => ports[worker].close()) : undefined),
  });
  await untilShared();
  isDoomed = true;
  expect(await describe([1, 2, 3, 4, 5, 6])).toEqual([2, 4, 6, 8, 10, 12]);
});

test("a run that fails on a helper fails its photo alone", async () => {
  const { describe, untilShared } = await setUp();
  await untilShared();
  await expect(describe([1, 2, 3, 4, 5, 255])).rejects.toThrow("too bright");
  expect(await describe([7, 8, 9])).toEqual([14, 16, 18]);
});
