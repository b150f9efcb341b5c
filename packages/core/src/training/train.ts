// The training loop, for any model: epochs, validation, early stopping, checkpoints and cancelling.

import type { Backend, Program, State, TensorData } from "../backend/contract";
import { RrnnError, throwIfAborted } from "../errors";
import { createPacer } from "../shared/pacing";
import { readEpoch } from "./batches";
import { type Checkpoint, decodeCheckpoint, encodeCheckpoint, type RunIdentity, type Tally } from "./checkpoint";
import { allFinite } from "./checks";
import { createOptimizer } from "./optimizer";
import { learningRateAt, resolveSettings, type TrainingSettings } from "./settings";
import { trainingStep, validationStep } from "./step";
import type { EpochRecord, TrainableModel, TrainingData, TrainingOptions, TrainingResult, Weights } from "./types";

const emptyTally = (): Tally => ({ examples: 0, sums: {} });

function count(tally: Tally, outputs: Record<string, TensorData>, size: number): void {
  tally.examples += size;
  for (const [name, { data }] of Object.entries(outputs)) tally.sums[name] = (tally.sums[name] ?? 0) + data[0] * size;
}

function averages({ examples, sums }: Tally): { loss: number; metrics: Record<string, number> } {
  const { loss, ...metrics } = Object.fromEntries(Object.entries(sums).map(([name, sum]) => [name, sum / examples]));
  return { loss, metrics };
}

function diverged(what: string, step: number, { learningRate, clipNorm }: TrainingSettings): RrnnError {
  const advice =
    step <= 1
      ? "Check the data for values that are huge or not finite, and the learning rate"
      : `Lower learningRate from ${learningRate} (try a tenth), or ${clipNorm > 0 ? "lower" : "set"} clipNorm`;
  return new RrnnError("TRAINING_DIVERGED", `Training diverged at step ${step}: ${what}. ${advice}.`);
}

/** Trains `model`, which it leaves unchanged. On one backend, the same seed gives the same weights. */
export async function train(
  backend: Backend,
  model: TrainableModel,
  { training, validation }: TrainingData,
  options: TrainingOptions = {},
): Promise<TrainingResult> {
  const settings = resolveSettings(options);
  const { signal, onProgress, onCheckpoint, checkpointEvery, patience = Infinity, resume } = options;
  if (!(training.batches > 0)) throw new RrnnError("INVALID_ARGUMENT", "There is nothing to train on.");
  if (typeof validation === "object" && !(validation.batches > 0)) {
    throw new RrnnError("INVALID_ARGUMENT", "The validation data is empty.");
  }
  if (options.patience !== undefined && !validation) {
    throw new RrnnError("INVALID_ARGUMENT", "patience needs validation data, to tell when to stop.");
  }
  throwIfAborted(signal);

  const optimizer = createOptimizer(settings);
  const total = settings.epochs * training.batches;
  const kept = Object.keys({ ...model.weights, ...model.buffers });
  const run: RunIdentity = {
    model: model.name,
    ...settings,
    // At a constant rate, a finished run can be given more epochs.
    epochs: settings.schedule === "constant" ? undefined : settings.epochs,
    identity: model.identity,
    batches: training.batches,
    validation: validation !== undefined,
  };
  const begin = (): Omit<Checkpoint, "state"> & { state: State } => {
    const fresh = { ...model.weights, ...model.buffers, ...optimizer.createSlots(model.weights) };
    const start: Checkpoint = resume
      ? decodeCheckpoint(resume, run, fresh)
      : { state: fresh, position: { step: 0, tally: emptyTally(), history: [], bestEpoch: 0 } };
    return { ...start, state: backend.createState(start.state) };
  };
  let { state, position, best } = begin();
  const { history } = position;
  // Not given the signal, since a checkpoint comes before the cancelling.
  const pace = createPacer();
  let stepper: Program | undefined;
  let validator: Program | undefined;

  const readFinite = async (names?: string[]): Promise<Weights> => {
    const tensors = await state.read(names);
    const bad = Object.keys(tensors).find((name) => !allFinite(tensors[name].data));
    if (bad) throw diverged(`"${bad}" is no longer finite`, position.step, settings);
    return tensors;
  };

  const validate = async (): Promise<Pick<EpochRecord, "validation" | "validationMetrics">> => {
    if (!validation) return {};
    if (typeof validation === "function") return { validation: await validation(state) };
    validator ??= await backend.compile(validationStep(model, state));
    const tally = emptyTally();
    for await (const batch of readEpoch(validation, settings.seed, 0)) {
      count(tally, await validator.run(batch.inputs), batch.size);
      await pace();
    }
    const { loss, metrics } = averages(tally);
    return { validation: loss, validationMetrics: metrics };
  };

  const finishEpoch = async (): Promise<EpochRecord> => {
    const record: EpochRecord = { epoch: history.length + 1, ...averages(position.tally), ...(await validate()) };
    const figure = record.validation;
    if (figure !== undefined && !Number.isFinite(figure)) {
      throw diverged(`the validation figure is ${figure}`, position.step, settings);
    }
    if (figure === undefined || figure < (history[position.bestEpoch - 1]?.validation ?? Infinity)) {
      position.bestEpoch = record.epoch;
      if (figure !== undefined) best = await readFinite(kept);
    }
    history.push(record);
    position.tally = emptyTally();
    return record;
  };

  try {
    stepper = await backend.compile(trainingStep(model, optimizer, state));
    while (history.length < settings.epochs && history.length - position.bestEpoch < patience) {
      const epoch = history.length + 1;
      for await (const batch of readEpoch(training, settings.seed, epoch, position.step % training.batches)) {
        const scalars = optimizer.inputsAt(position.step, learningRateAt(settings, position.step, total));
        const outputs = await stepper.run({ ...batch.inputs, ...scalars });
        const done = ++position.step;
        const loss = outputs.loss.data[0];
        if (!Number.isFinite(loss)) throw diverged(`the loss is ${loss}`, done, settings);
        count(position.tally, outputs, batch.size);

        const finished = done % training.batches === 0 ? await finishEpoch() : undefined;
        onProgress?.({ done, total, stage: "training", epoch, loss, finished });
        await pace();
        const cancelled = signal?.aborted;
        if (onCheckpoint && (finished || cancelled || (checkpointEvery && done % checkpointEvery === 0))) {
          await onCheckpoint(encodeCheckpoint({ position, state: await readFinite(), best }, run));
        }
        if (cancelled) throwIfAborted(signal);
      }
    }
    // Its working memory goes before the weights are copied out.
    await stepper.dispose();
    stepper = undefined;
    const weights = best ?? (await readFinite(kept));
    return { weights, history, bestEpoch: position.bestEpoch, stoppedEarly: history.length < settings.epochs };
  } finally {
    await stepper?.dispose();
    await validator?.dispose();
    state.dispose();
  }
}
