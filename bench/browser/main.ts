// The page that bench/suites/browser.ts drives, through the global `bench`. It loads one library only.

type Embed = (jpeg: Blob) => Promise<unknown[]>;

export interface Timing {
  /** For each photo. */
  ms: number;
  faces: number;
}

const LIBRARIES = {
  async rrnn(): Promise<Embed> {
    const { createRecognizer } = await import("@rrnn/browser");
    const recognizer = await createRecognizer({ backend: "wasm" });
    return (jpeg) => recognizer.embed(jpeg);
  },
  /** Set up as in photos/peers.ts: our job and no more. It computes on the page's thread, as it does by default. */
  async Human(): Promise<Embed> {
    const { Human } = await import("@vladmandic/human");
    const off = { enabled: false };
    const human = new Human({
      ...{ backend: "wasm", wasmPath: "/wasm/", modelBasePath: "/human/", cacheSensitivity: 0, warmup: "none" },
      face: { detector: { maxDetected: 100 }, iris: off, emotion: off },
      ...{ filter: off, gesture: off, body: off, hand: off },
    });
    await human.load();
    return async (jpeg) => {
      const { face, error } = await human.detect(await createImageBitmap(jpeg));
      if (error || human.tf.getBackend() !== "wasm") throw new Error(error ?? "Human is not on WASM.");
      return face.filter(({ embedding }) => embedding?.length);
    };
  },
};

export type Library = keyof typeof LIBRARIES;

let embed: Embed;
let lastTick = 0;
let longestGap = 0;

const download = async (url: string): Promise<Blob> => (await fetch(url)).blob();

function tick(): void {
  longestGap = Math.max(longestGap, performance.now() - lastTick);
  lastTick = performance.now();
}

const bench = {
  async start({ library, photo }: { library: Library; photo: string }): Promise<number> {
    const jpeg = await download(photo);
    const start = performance.now();
    lastTick = start;
    setInterval(tick, 4);
    embed = await LIBRARIES[library]();
    await embed(jpeg);
    return performance.now() - start;
  },
  async time(urls: string[]): Promise<Timing> {
    const timing = { ms: 0, faces: 0 };
    for (const url of urls) {
      const jpeg = await download(url);
      const start = performance.now();
      timing.faces += (await embed(jpeg)).length;
      timing.ms += (performance.now() - start) / urls.length;
    }
    return timing;
  },
  /** The longest gap between the ticks of a 4 ms timer. */
  longestStall(): number {
    tick();
    return longestGap;
  },
};

Object.assign(globalThis, { bench });
