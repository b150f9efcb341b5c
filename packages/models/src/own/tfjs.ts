import type { Backend } from "@rrnn/core";
import { isRrnnError, messageOf, RrnnError } from "@rrnn/core/errors";
import type { GraphModel } from "@tensorflow/tfjs-converter";
import * as tf from "@tensorflow/tfjs-core";
import type { Embedder } from "../embedder";
import { conventionOf, type EmbedderDescription } from "./conventions";
import { chooseOutput, cropEmbedder, hashOf, onlyInput } from "./crop-embedder";
import { imageShape, type OpenShape } from "./pixels";

export interface TfjsFiles {
  /** The parsed `model.json` of a graph model. */
  model: tf.io.ModelJSON;
  /** Gives a weight file that the model names. */
  readWeights(path: string): Promise<Uint8Array>;
}

interface GraphNode {
  name: string;
  op: string;
  attr?: { shape?: { shape?: { dim?: { size?: string | number }[] } } };
}

function inputShapeOf({ format, modelTopology, weightsManifest }: tf.io.ModelJSON): OpenShape {
  const nodes = (modelTopology as { node?: GraphNode[] } | undefined)?.node;
  if (!Array.isArray(nodes) || !Array.isArray(weightsManifest)) {
    const advice = format === "layers-model" ? " It is a layers model: convert it to tfjs_graph_model." : "";
    throw new RrnnError("MODEL_MISMATCH", `This is not a tfjs graph model.${advice}`);
  }
  const dimensions = onlyInput(nodes.filter(({ op }) => op === "Placeholder")).attr?.shape?.shape?.dim;
  return dimensions?.map(({ size }) => (Number(size) > 0 ? Number(size) : null)) ?? [null, null, null, 3];
}

/** An embedder from a tfjs graph model. Its vectors have length one. */
export async function tfjsEmbedder(
  files: TfjsFiles,
  description: EmbedderDescription,
  backend: Backend,
): Promise<Embedder> {
  const { model } = files;
  const convention = conventionOf(description);
  const shape = imageShape(inputShapeOf(model), convention.size);
  const shards = await Promise.all(model.weightsManifest.flatMap(({ paths }) => paths).map(files.readWeights));
  const weightData = shards.map((shard) => new Uint8Array(shard).buffer);
  const { loadGraphModelSync } = await import("@tensorflow/tfjs-converter");

  // Loading makes tensors, so it waits for the first step, when they belong to `backend` and not to the app's own.
  let graph: GraphModel<tf.io.IOHandlerSync> | undefined;
  const load = (): GraphModel<tf.io.IOHandlerSync> => {
    try {
      const specs = tf.io.getWeightSpecs(model.weightsManifest);
      const loaded = loadGraphModelSync(tf.io.getModelArtifactsForJSONSync(model, specs, weightData));
      for (const tensor of Object.values(loaded.weights).flat()) tf.keep(tensor);
      return loaded;
    } catch (error) {
      if (isRrnnError(error)) throw error;
      throw new RrnnError("MODEL_DAMAGED", `The tfjs model cannot be loaded: ${messageOf(error)}`, { cause: error });
    }
  };
  const id = await hashOf(
    JSON.stringify([model.modelTopology, model.weightsManifest, convention, description.output]),
    ...shards,
  );
  const program = await backend.compile({
    name: "The tfjs model",
    inputs: { image: { shape } },
    step({ image }) {
      graph ??= load();
      // Any node can serve, such as the layer before a classifier.
      const output = description.output ?? chooseOutput(graph.outputNodes, undefined);
      const nodes = (model.modelTopology as { node: GraphNode[] }).node;
      if (description.output && !nodes.some(({ name }) => name === output)) chooseOutput(graph.outputNodes, output);
      return { outputs: { embedding: graph.execute(image, output) as tf.Tensor } };
    },
  });
  return cropEmbedder(
    `tfjs-${id}`,
    {
      shape,
      run: async ({ data }) => (await program.run({ image: data })).embedding,
      async dispose() {
        await program.dispose();
        graph?.dispose();
        graph = undefined;
      },
    },
    convention,
  );
}
