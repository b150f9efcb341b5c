import type { Page } from "playwright-core";
import { beforeAll, describe, expect, test } from "vitest";
import { hasChromium, useKit } from "./support/kit";

describe.skipIf(!hasChromium)("the engine in Chromium", () => {
  const { open, site } = useKit();
  let page: Page;
  beforeAll(async () => {
    page = await open();
  });

  test("replaces a worker that is killed, ends itself or throws", async () => {
    const engine = await page.evaluateHandle(() => {
      const workers = [];
      globalThis.Worker = class extends Worker {
        constructor(...given) {
          super(...given);
          workers.push(this);
        }
      };
      return kit.createEngine({ workers: 1 }).then((engine) => ({ ...engine, workers }));
    });
    const count = () => engine.evaluate(async (engine) => (await engine.detect(await kit.file("0.jpg"))).length);
    const lost = await engine.evaluate(async (engine) => {
      const call = engine.detect(await kit.file("group.jpg"));
      engine.workers[0].terminate();
      return kit.failure(call);
    });
    expect([lost, await count()]).toEqual([expect.stringMatching(/^WORKER_FAILED/), 1]);

    for (const ending of ["close()", "throw new Error('fault')"]) {
      const worker = page.workers().at(-1);
      const closed = new Promise((resume) => worker.once("close", resume));
      await worker.evaluate(`void setTimeout(() => { ${ending} }, 20)`);
      await closed;
      // The page may hear of it a moment later.
      expect(await count().catch(count)).toBe(1);
    }
    expect(await engine.evaluate(({ workers, close }) => close().then(() => workers.length))).toBe(4);
  });

  test.each(["loads", "cannot load"])("a second worker starts after the first photo, and %s", async (outcome) => {
    const fresh = await open();
    const asked: string[] = [];
    const times = (name: string) => asked.filter((path) => path.includes(name)).length;
    site().intercept = (path, _body, response) => {
      asked.push(path);
      return outcome !== "loads" && path.includes("worker") && times("worker") > 1 && response.writeHead(404).end();
    };
    const engine = await fresh.evaluateHandle(() => kit.createEngine({ workers: 2 }));
    const count = (photos: string[]) =>
      engine.evaluate(
        (engine, photos) => Promise.all(photos.map(async (name) => (await engine.detect(await kit.file(name))).length)),
        photos,
      );
    expect(times("worker")).toBe(1);
    expect(await count(["0.jpg"])).toEqual([1]);
    await expect.poll(() => times("worker"), { timeout: 30_000 }).toBe(2);
    await expect.poll(() => fresh.workers().length, { timeout: 30_000 }).toBe(outcome === "loads" ? 2 : 1);
    expect(await count(["0.jpg", "1.jpg", "2.jpg", "0.jpg"])).toEqual([1, 1, 1, 1]);
    site().intercept = undefined;
    await fresh.close();
    expect([times("worker"), times("light-worker"), times("faceres")]).toEqual([2, 2, 1]);
  });

  test.each([0, 1])(
    "with %i workers, the queue has a limit, an abort does not wait for it, and a buffer may be refilled",
    async (workers) => {
      const { aborted, done, full, expected, answers } = await page.evaluate(async (workers) => {
        const engine = await kit.createEngine({ workers, maxQueue: 40 });
        const context = new OffscreenCanvas(250, 250).getContext("2d");
        const pixels = async (name) => {
          context.drawImage(await createImageBitmap(await kit.file(name)), 0, 0);
          return context.getImageData(0, 0, 250, 250);
        };
        const [first, second] = [await pixels("0.jpg"), await pixels("1.jpg")];
        const vectorOf = async (call) => [...(await call)[0].vector];
        const expected = [await vectorOf(engine.describe(first)), await vectorOf(engine.describe(second))];

        const [own, others] = [new AbortController(), new AbortController()];
        let finished = 0;
        const backlog = Array.from({ length: 39 + engine.concurrency }, () =>
          engine.detect(first, { signal: others.signal }).then(() => finished++),
        );
        const last = kit.failure(engine.detect(first, { signal: own.signal }));
        const full = await kit.failure(engine.detect(first));
        setTimeout(() => own.abort());
        const [aborted, done] = [await last, finished];
        others.abort();
        await Promise.allSettled(backlog);

        const faces = await engine.detect(first);
        const held = engine.hold(first);
        const calls = [engine.describe(first), engine.embedFaces(first, faces), engine.describe(held)];
        first.data.set(second.data);
        calls.push(engine.embedFaces(held, faces), engine.describe(first));
        first.data.fill(0);
        const answers = await Promise.all(calls.map(vectorOf));
        await engine.close();
        return { aborted, done, full, expected, answers };
      }, workers);
      expect([aborted, full]).toEqual([expect.stringMatching(/^ABORTED/), expect.stringMatching(/^QUEUE_FULL/)]);
      expect(done).toBeLessThan(5);
      expect(expected[0]).not.toEqual(expected[1]);
      expect(answers).toEqual([...Array(4).fill(expected[0]), expected[1]]);
    },
  );

  test("sends a video's frame once, and enrols a canvas as it was at the call", async () => {
    const { crossed, names } = await page.evaluate(async () => {
      const [recognizer, gallery] = [await kit.createRecognizer(), kit.createGallery()];
      const photos = [
        await createImageBitmap(await kit.file("0.jpg")),
        await createImageBitmap(await kit.file("1.jpg")),
      ];
      const context = new OffscreenCanvas(250, 250).getContext("2d");
      const enrolments = photos.map((photo, person) => {
        context.drawImage(photo, 0, 0);
        return recognizer.enroll(gallery, `${person}`, context.canvas);
      });
      await Promise.all(enrolments);
      const names = await Promise.all(photos.map(async (photo) => (await recognizer.identify(gallery, photo))[0].name));

      const crossed = [];
      const { postMessage } = Worker.prototype;
      Worker.prototype.postMessage = function (message, transfer) {
        if (message.a?.[0]?.held !== undefined) crossed.push(Boolean(message.a[0].args[0]?.data));
        postMessage.call(this, message, transfer);
      };
      await recognizer.identifyVideo(gallery, [{ image: context.getImageData(0, 0, 250, 250), time: 0 }]);
      Worker.prototype.postMessage = postMessage;
      await recognizer.close();
      return { crossed, names };
    });
    expect(names).toEqual(["0", "1"]);
    expect([crossed.length > 1, crossed.filter(Boolean).length]).toEqual([true, 1]);
  });

  test("takes any valid smallestFace on a photo that is reduced", async () => {
    const faces = await page.evaluate(async () => {
      const engine = await kit.createEngine({ detector: { viewSize: 1024, smallestFace: 1, detect: async () => [] } });
      const { canvas } = new OffscreenCanvas(5000, 4000).getContext("2d");
      return engine.detect(canvas, { smallestFace: 8, search: "upright" }).finally(engine.close);
    });
    expect(faces).toEqual([]);
  });

  test("refuses a part of the wrong shape", async () => {
    const failure = await page.evaluate(() => kit.failure(kit.createEngine({ embedder: { describe() {} } } as never)));
    expect(failure).toMatch(/^INVALID_ARGUMENT: embedder must be an object with an embed method/);
  });
});
