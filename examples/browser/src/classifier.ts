// Trains the paper's video classifier on the enrolled faces, taking each person's as one clip.

import { type BackendName, createBackend, type GalleryStore, type Recognizer } from "@rrnn/browser";
import { trainVideoRrnn } from "@rrnn/core";
import type { TrainingProgress, VideoSample } from "@rrnn/core/internal";
import { embedStored, type NewFace } from "@rrnn/filter-match/internal";
import { createVideoModel, packVideoModel, type VideoModel } from "@rrnn/recognizer/internal";

export async function trainOn(
  store: GalleryStore,
  recognizer: Recognizer,
  options: { signal: AbortSignal; onProgress(progress: TrainingProgress): void },
): Promise<VideoModel> {
  const { model } = recognizer.engine;
  const clips: VideoSample[] = [];
  const faces: NewFace[] = [];
  for (const { name } of await store.people()) {
    const stored = await store.facesOf(name);
    clips.push({ person: name, frames: (await embedStored(model, stored)).map(({ embedding }) => embedding) });
    const base = await embedStored({ ...model, head: undefined }, stored);
    faces.push(...base.map(({ embedding }) => ({ name, vector: embedding })));
  }

  const backend = await createBackend(recognizer.backend as BackendName);
  const trained = await trainVideoRrnn(backend, clips, { hidden: 128, steps: 5, epochs: 120, ...options });
  return createVideoModel(backend, packVideoModel(trained.model, model, faces), model);
}
