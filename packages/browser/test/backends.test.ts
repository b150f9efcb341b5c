import { euclidean } from "@rrnn/core/internal";
import { createGallery, createRecognizer } from "@rrnn/node";
import sharp from "sharp";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { SOFTWARE_GPU } from "./support/chromium";
import { hasChromium, useKit } from "./support/kit";

// Emulated WebGPU takes as much CPU time as all the other browser tests together.
const WITH_WEBGPU = process.env.RRNN_REQUIRE_ALL === "1";
if (!WITH_WEBGPU) process.stderr.write("Skipping the slow WebGPU tests, which RRNN_REQUIRE_ALL=1 runs\n");

describe.skipIf(!hasChromium)("in Chromium, with a software GPU", { timeout: 600_000 }, () => {
  const { files, open: openKit } = useKit(() => SOFTWARE_GPU);
  const open = async () => {
    const page = await openKit();
    onTestFinished(() => page.close());
    return page;
  };
  const inNode = { lines: [] as string[], faces: {} as Record<string, { name: string | null; embedding: number[] }[]> };

  beforeAll(async () => {
    // PNG, so that both sides start from the same pixels.
    await sharp(`${files}/group.jpg`).toFile(`${files}/group.png`);
    await sharp(`${files}/group.jpg`)
      .extract({ left: 255, top: 55, width: 120, height: 120 })
      .toFile(`${files}/one.png`);
    const [recognizer, gallery] = [await createRecognizer({ workers: 0 }), createGallery()];
    await recognizer.enroll(gallery, "Left", `${files}/0.jpg`);
    await recognizer.enroll(gallery, "Middle", `${files}/1.jpg`);
    for await (const line of gallery.export()) inNode.lines.push(line);
    for (const photo of ["group.png", "one.png"]) {
      const named = await recognizer.identify(gallery, `${files}/${photo}`);
      const faces = await recognizer.embed(`${files}/${photo}`);
      inNode.faces[photo] = faces.map(({ embedding }, at) => ({ embedding, name: named[at].name }));
    }
    await recognizer.close();
  });

  describe.each([
    ["wasm", "group.png", ["Left", "Middle", null]],
    ["webgl", "one.png", ["Middle"]],
    ["webgpu", "one.png", ["Middle"]],
  ] as const)("%s", (name, photo, names) => {
    const onBackend = test.runIf(name !== "webgpu" || WITH_WEBGPU);

    onBackend("passes the conformance suite, and trains an RRNN as the reference does", async () => {
      const page = await open();
      const { results, errors } = await page.evaluate(async (name) => {
        const [backend, { checkConformance, rrnnChecks }] = [await kit.createBackend(name), await kit.maths()];
        const errors = [];
        for (const check of rrnnChecks) errors.push(await check.run(backend));
        return { results: await checkConformance(backend), errors };
      }, name);
      expect(results.length).toBeGreaterThan(20);
      expect(results.filter(({ failure }) => failure)).toEqual([]);
      expect(Math.max(...errors)).toBeLessThan(1e-4);
    });

    onBackend("gives Node's names and embeddings, from a gallery made in Node", async () => {
      const page = await open();
      const { backend, faces } = await page.evaluate(
        async ({ name, photo, lines }) => {
          const [recognizer, gallery] = [await kit.createRecognizer({ backend: name }), await kit.openGallery("test")];
          await gallery.import(lines);
          const embeddings = (await recognizer.embed(await kit.file(photo))).map(({ embedding }) => embedding);
          const matches = await gallery.identify(recognizer.engine.model, embeddings, { together: true });
          return {
            backend: recognizer.backend,
            faces: matches.map(({ name }, at) => ({ name, embedding: embeddings[at] })),
          };
        },
        { name, photo, lines: inNode.lines },
      );
      const expected = inNode.faces[photo];
      expect(backend).toBe(name);
      expect(faces.map((face) => face.name)).toEqual(expected.map((face) => face.name));
      expect(faces.map((face) => face.name).sort()).toEqual(names);
      const apart = Math.max(...faces.map((face, at) => euclidean(face.embedding, expected[at].embedding)));
      expect(apart).toBeLessThan(0.2);
    });
  });

  test("prefers WASM to a software GPU, and leaves the app's tfjs backend alone", async () => {
    const page = await open();
    const found = await page.evaluate(async () => {
      const { name } = await kit.createBackend();
      const { tf } = await kit.maths();
      return { name, registered: Object.keys(tf.engine().registryFactory), active: tf.getBackend() ?? null };
    });
    expect(found).toEqual({ name: "wasm", registered: ["wasm"], active: null });
  });

  test("prefers WASM to a GPU that claims to be hardware but is slower", async () => {
    const page = await open();
    const found = await page.evaluate(async () => {
      const { getParameter } = WebGL2RenderingContext.prototype;
      WebGL2RenderingContext.prototype.getParameter = function (name) {
        const value = getParameter.call(this, name);
        return typeof value === "string" ? value.replace(/swiftshader/gi, "Fast") : value;
      };
      const { tf } = await kit.maths();
      return { name: (await kit.createBackend()).name, tried: Object.keys(tf.engine().registry) };
    });
    expect(found).toEqual({ name: "wasm", tried: ["wasm", "webgl"] });
  });

  test("refuses WebGL with half floats", async () => {
    const page = await open();
    const failure = await page.evaluate(async () => {
      const { getExtension } = WebGL2RenderingContext.prototype;
      WebGL2RenderingContext.prototype.getExtension = function (name: string) {
        return name === "EXT_color_buffer_float" ? null : getExtension.call(this, name as "WEBGL_lose_context");
      } as typeof getExtension;
      return kit.failure(kit.createBackend("webgl"));
    });
    expect(failure).toMatch(/^BACKEND_UNAVAILABLE: .*webgl are off by .*half floats/);
  });

  test("a lost WebGL context is an error, not zeros", async () => {
    const page = await open();
    const failure = await page.evaluate(async () => {
      const [backend, { tf }] = [await kit.createBackend("webgl"), await kit.maths()];
      const inputs = { x: { shape: [999] } };
      const program = await backend.compile({
        name: "square",
        inputs,
        step: ({ x }) => ({ outputs: { y: tf.square(x) } }),
      });
      const running = program.run({ x: new Float32Array(999).fill(2) });
      Reflect.get(tf.engine().registry.webgl, "gpgpu").gl.getExtension("WEBGL_lose_context").loseContext();
      return kit.failure(running);
    });
    expect(failure).toMatch(/^BACKEND_UNAVAILABLE: .*context/);
  });
});
