// The scheduler over real message channels, with a pipeline whose every step the test can see and hold up.

import { createGallery } from "@rrnn/filter-match";
import { createPipeline, createRecognizer } from "@rrnn/recognizer";
import { serve, startEngine } from "@rrnn/recognizer/internal";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";

const SIDE = 64;
const flat = (shade) => ({ width: SIDE, height: SIDE, data: new Uint8Array(SIDE * SIDE * 3).fill(shade) });
const at = (x, y) => ({ x, y });
const landmarks = {
  leftEye: at(20, 24),
  rightEye: at(44, 24),
  nose: at(32, 36),
  leftMouth: at(23, 46),
  rightMouth: at(41, 46),
};
const FACE = {
  box: { x: 8, y: 8, width: 48, height: 48 },
  landmarks,
  score: 1,
  roll: 0,
  yaw: 0,
  quality: 1,
  flaws: [],
};
const turn = () => new Promise((resume) => setTimeout(resume, 20));
const codeOf = (call) =>
  call.then(
    () => "done",
    ({ code }) => code,
  );

/** The "embedding" of a photo is its first byte. While `gate.shut`, no photo gets past decoding. */
async function setUp({ workers, maxQueue = undefined, maxQueueBytes = undefined }) {
  const [ports, sent, pictures, decoded] = [[], [], new Set(), []];
  let open = () => {};
  const gate = { shut: undefined, close: () => (gate.shut = new Promise((go) => (open = go))), open: () => open() };
  const pipeline = createPipeline({
    search: "paper",
    async decode(photo) {
      decoded.push(photo);
      await gate.shut;
      const image = photo.data ? photo : flat(new Uint8Array(photo)[0]);
      return { image, width: image.width, height: image.height };
    },
    detector: { viewSize: SIDE, smallestFace: 16, detect: async () => [FACE] },
    embedder: {
      id: "shade",
      dimensions: 1,
      head: { id: "same", dimensions: 1, apply: async (faces) => faces.map(({ vector }) => vector) },
      async embed(picture, faces) {
        pictures.add(picture);
        return faces.map(() => Float32Array.of(picture.image.data[0]));
      },
    },
  });
  const load = async () => ({ pipeline, backend: "fake", dispose: async () => {} });
  const spawn = () => {
    const { port1, port2 } = new MessageChannel();
    serve(
      { post: (message) => port2.postMessage(message), listen: (receive) => port2.on("message", receive) },
      load,
      setImmediate,
    );
    ports.push(port2);
    return {
      post(message, transfer) {
        sent.push(message);
        port1.postMessage(message, transfer);
      },
      listen: (receive) => port1.on("message", receive),
      onLost: (react) => port1.on("close", () => react("killed")),
      stop: () => port1.close(),
    };
  };
  const platform = { workers, spawn, load, soon: setImmediate, label: () => undefined, maxQueueBytes };
  const engine = await startEngine({ maxQueue }, platform);
  onTestFinished(() => {
    gate.open();
    return engine.close();
  });
  const shadeOf = async (photo, request = {}) => (await engine.describe(photo, request))[0].vector[0];
  return { engine, shadeOf, gate, ports, sent, pictures, decoded };
}

describe.each([0, 1, 3])("with %i workers", (workers) => {
  test("a buffer that is refilled at once gives each call its own answer", async () => {
    const { engine, shadeOf } = await setUp({ workers });
    const [image, bytes] = [flat(0), Buffer.alloc(8)];
    const ways = {
      pixels: () => shadeOf(image),
      bytes: () => shadeOf(bytes),
      arrayBuffer: () => shadeOf(image.data.buffer),
      embedFaces: async () => (await engine.embedFaces(image, [FACE]))[0].vector[0],
      held() {
        const held = engine.hold(image);
        const answer = shadeOf(held);
        held.release();
        return answer;
      },
    };
    const calls = fc.array(fc.tuple(fc.constantFrom(...Object.values(ways)), fc.nat(255)), { maxLength: 12 });
    const property = fc.property(calls, async (plan) => {
      const answers = plan.map(([call, shade]) => {
        for (const buffer of [image.data, bytes]) buffer.fill(shade);
        return call();
      });
      expect(await Promise.all(answers)).toEqual(plan.map(([, shade]) => shade));
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });

  test("enrolment stores each photo as it was when the call was made", async () => {
    const recognizer = createRecognizer((await setUp({ workers })).engine);
    const [gallery, image] = [createGallery(), flat(0)];
    const add = vi.spyOn(gallery, "add");
    const showing = (shade) => Object.assign(image, { data: image.data.fill(shade) });
    function* people() {
      for (const shade of [4, 5]) yield { name: `${shade}`, photos: [showing(shade)] };
    }
    const [options, box] = [{ minQuality: 0 }, { ...FACE.box }];
    const calls = [
      recognizer.enroll(gallery, "1", showing(1), options),
      recognizer.enroll(gallery, "2", [showing(2).data], options),
      recognizer.enroll(gallery, "3", { photo: showing(3), box }, options),
      recognizer.enrollMany(gallery, people(), options),
    ];
    showing(9);
    box.x += 1000;
    await Promise.all(calls);
    const stored = add.mock.calls.map(([, [{ name, vector }]]) => `${name}:${vector[0]}`);
    expect(stored.sort()).toEqual(["1:1", "2:2", "3:3", "4:4", "5:5"]);
  });

  test("aborted calls settle while nothing moves, and those that had not begun never run", async () => {
    const { shadeOf, gate, decoded } = await setUp({ workers });
    const [controller, warned] = [new AbortController(), vi.spyOn(process, "emitWarning")];
    gate.close();
    const calls = Array.from({ length: 40 }, () => codeOf(shadeOf(flat(1), { signal: controller.signal })));
    const kept = shadeOf(flat(2));
    await turn();
    const begun = decoded.length;
    controller.abort();
    expect(await Promise.all(calls)).toEqual(Array(40).fill("ABORTED"));
    gate.open();
    expect([await kept, begun, decoded.length]).toEqual([2, 2 * Math.max(1, workers), begun + 1]);
    expect(warned).not.toHaveBeenCalled();
  });

  test("calls that take no signal go ahead of the backlog", async () => {
    const { engine, shadeOf, decoded } = await setUp({ workers });
    const backlog = Array.from({ length: 40 }, () => shadeOf(flat(1)));
    await Promise.all([engine.embedFaces(flat(1), [FACE]), engine.model.head.apply([{ vector: Float32Array.of(1) }])]);
    expect(decoded.length).toBeLessThan(20);
    await Promise.all(backlog);
  });

  test("a full queue refuses a call at once, but never a batch, and takes calls again when there is room", async () => {
    const { engine, shadeOf, gate } = await setUp({ workers, maxQueue: 3 });
    const recognizer = createRecognizer(engine);
    gate.close();
    const taken = Array.from({ length: engine.concurrency + 3 }, () => shadeOf(flat(1)));
    await expect(recognizer.embed(flat(1))).rejects.toMatchObject({
      code: "QUEUE_FULL",
      message: expect.stringContaining("maxQueue is 3"),
    });
    const photos = [10, 20, 30].map(flat);
    const enrolling = recognizer.enroll(createGallery(), "Ada", photos, { minQuality: 0 });
    const first = recognizer.embedMany(photos).next();
    await turn();
    gate.open();
    expect((await first).value.faces[0].embedding).toEqual([10]);
    expect((await enrolling).photos.map(({ error }) => error?.code)).toEqual(Array(3).fill(undefined));
    await Promise.all(taken);
    expect(await shadeOf(flat(5))).toBe(5);
  });

  test("a held image crosses once, is one picture to all its calls, and is refused once released", async () => {
    const { engine, shadeOf, sent, pictures } = await setUp({ workers });
    const held = engine.hold(flat(7));
    await Promise.all([shadeOf(held), engine.follow(held, []), engine.embedFaces(held, [FACE]), shadeOf(held)]);
    held.release();
    await expect(shadeOf(held)).rejects.toMatchObject({ code: "CLOSED" });
    await turn();
    const crossings = sent.filter(({ a: [call] }) => call.args?.[0]?.data).length;
    const releases = sent.filter(({ m }) => m === "release").length;
    expect([pictures.size, crossings, releases]).toEqual(workers ? [1, 1, 1] : [1, 0, 0]);
  });

  test("what cannot be sent is refused, and harms nothing", async () => {
    const { engine, shadeOf } = await setUp({ workers });
    expect(await codeOf(engine.embedFaces(flat(1), [{ ...FACE, draw() {} }]))).toBe("INVALID_ARGUMENT");
    expect(await shadeOf(flat(3))).toBe(3);
  });
});

test("by default, thousands of calls may wait", async () => {
  const { engine } = await setUp({ workers: 1 });
  const controller = new AbortController();
  const flood = (count) =>
    Array.from({ length: count }, () => codeOf(engine.detect("a", { signal: controller.signal })));
  const [taken, beyond] = [flood(20_000 + engine.concurrency), flood(1)];
  controller.abort();
  expect([new Set(await Promise.all(taken)), await beyond[0]]).toEqual([new Set(["ABORTED"]), "QUEUE_FULL"]);
});

test("copies that wait may not fill the memory", async () => {
  const { shadeOf } = await setUp({ workers: 0, maxQueueBytes: 4.5 * flat(0).data.length });
  const codes = await Promise.all(Array.from({ length: 6 }, () => codeOf(shadeOf(flat(1)))));
  expect(codes).toEqual([...Array(5).fill("done"), "QUEUE_FULL"]);
});

test("a worker that dies fails only its own calls, and its held image is sent again", async () => {
  const { engine, shadeOf, gate, ports } = await setUp({ workers: 1 });
  const held = engine.hold(flat(9));
  await shadeOf(held);
  gate.close();
  const calls = Array.from({ length: 5 }, () => codeOf(shadeOf(flat(1))));
  await turn();
  ports[0].close();
  await turn();
  gate.open();
  expect(await Promise.all(calls)).toEqual(["WORKER_FAILED", "WORKER_FAILED", "done", "done", "done"]);
  expect([await shadeOf(held), ports.length]).toEqual([9, 2]);
});
