import { exportOnnx } from "@rrnn/backend-onnx";
import { decodeRrnn, type RrnnSettings, rrnnComputation } from "@rrnn/core";
import { RrnnError } from "@rrnn/core/errors";
import { loadModelFile } from "@rrnn/node";
import { writeModelFile } from "../training/model-output";

/** Writes a saved RRNN as an ONNX file with a fixed batch size. */
export async function exportRrnnFile(file: string, out: string, batch?: number): Promise<RrnnSettings> {
  // This keeps a slip from overwriting the model itself, or a file of any other kind.
  if (!/\.onnx$/i.test(out)) throw new RrnnError("INVALID_ARGUMENT", `The name "${out}" must end in .onnx.`);
  const model = await loadModelFile(file, decodeRrnn);
  await writeModelFile(out, await exportOnnx(rrnnComputation(model, batch)));
  return model.settings;
}
