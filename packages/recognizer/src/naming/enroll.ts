import type { Box } from "@rrnn/align-rotate";
import type { Grade } from "@rrnn/align-rotate/internal";
import type { TaskOptions } from "@rrnn/core/contracts";
import { type ErrorInfo, RrnnError } from "@rrnn/core/errors";
import { checkOptions, is } from "@rrnn/core/internal";
import type { Gallery } from "@rrnn/filter-match";
import { normalizeName } from "@rrnn/filter-match/internal";
import { type Outcome, runBatch } from "../batch";
import type { DescribedFace, Engine } from "../engine";
import { describePortrait, type Portrait, photoOf, snapshotPortrait } from "./chosen";
import { checkGallery, type Inputs, listOf, type Origin, originOf } from "./photos";
import { ENROLL_OPTIONS, type EnrollOptions, poorFaceCheck } from "./poor";

export interface PersonPhotos<Input> {
  name: string;
  photos: Inputs<Portrait<Input>>;
}

/** It has the face's `box`, `quality` and `flaws` if the face was found, also when that was refused as too poor. */
export interface EnrolledPhoto extends Origin, Partial<Grade> {
  /** `duplicate`: the person already had this face. */
  status: "added" | "duplicate" | "refused";
  /** Why it was refused. */
  error?: ErrorInfo;
  box?: Box;
  /** The face's id in the gallery. */
  face?: number;
  /**
   * It was enrolled, but over 5% of strangers would be nearer to most of this person's other faces. Check that it shows
   * them. When a person has two photos that disagree, both are marked. It needs a calibration.
   */
  unusual?: true;
  /**
   * It was enrolled, but also matches this other person of the gallery. Until one is removed, neither may be named.
   * That includes people enrolled earlier in the same call. Up to about one photo in 100 is marked by chance. The check
   * is a search, so it loads the gallery's index, and it needs a calibration.
   */
  belongsTo?: string;
}

/** How many faces `enroll` stored, and what became of each photo. */
export interface Enrolment {
  name: string;
  added: number;
  photos: EnrolledPhoto[];
}

export interface EnrollManyOptions extends EnrollOptions {
  /** Called once a person's faces are safely stored. */
  onPerson?: (enrolment: Enrolment) => void;
}

/** A person with many photos is stored in parts, so that an interruption loses little work. */
const STORE_EVERY = 128;

/** A photo of a person, or the mark that their photos are over. */
type Step<Input> = { name: string; last: false; input: Portrait<Input> } | { name: string; last: true };

const notPeople = (): RrnnError =>
  new RrnnError("INVALID_ARGUMENT", "Expected a list of people, each as { name, photos }.");

/** Finds the face meant in everyone's photos, in order, keeping the engine busy across people. */
export function describePeople<Input>(
  engine: Engine<Input>,
  people: Iterable<PersonPhotos<Input>>,
  { signal, onProgress }: TaskOptions,
): AsyncGenerator<Outcome<Step<Input>, DescribedFace | undefined>> {
  const listed = Array.from(people, (person) => {
    if (person?.photos === undefined) throw notPeople();
    const photos = listOf<Portrait<Input>>(person.photos);
    // A generator's photo is copied as it is yielded. A list's would be read too late.
    return {
      name: person.name,
      photos: Array.isArray(photos) ? photos.map((each) => snapshotPortrait(engine, each)) : photos,
    };
  });
  const total = listed.reduce((sum, { photos }) => sum + (Array.isArray(photos) ? photos.length : Number.NaN), 0);
  let done = 0;
  async function* steps(): AsyncGenerator<Step<Input>> {
    for (const { name, photos } of listed) {
      for await (const input of photos) yield { name, last: false, input };
      yield { name, last: true };
    }
  }
  const work = async (step: Step<Input>): Promise<DescribedFace | undefined> => {
    if (step.last) return undefined;
    normalizeName(step.name);
    return describePortrait(engine, step.input, signal);
  };
  async function* outcomes(): ReturnType<typeof describePeople<Input>> {
    for await (const outcome of runBatch(steps(), work, { concurrency: engine.concurrency, signal })) {
      if (!outcome.input.last) onProgress?.({ done: ++done, total: total || undefined });
      yield outcome;
    }
  }
  return outcomes();
}

/** Only the file's own name is kept: the folders above it say more about the user than about the face. */
export const sourceOf = (file: string | undefined): string | undefined => file?.split(/[/\\]/).pop()?.slice(-255);

export function checkPeople(people: unknown): void {
  if (typeof people === "object" && people !== null && Symbol.iterator in people) return;
  throw notPeople();
}

export async function enrollMany<Input>(
  engine: Engine<Input>,
  gallery: Gallery,
  people: Iterable<PersonPhotos<Input>>,
  options: EnrollManyOptions = {},
): Promise<Enrolment[]> {
  checkGallery(gallery);
  checkPeople(people);
  checkOptions("enrollMany", options, { ...ENROLL_OPTIONS, onPerson: is.callback });
  const refusalOf = poorFaceCheck(options);
  const { model } = engine;
  const described = describePeople(engine, people, options);
  // Refuses another model's gallery before any photo is read.
  await gallery.search(model, []);

  const enrolments: Enrolment[] = [];
  let photos: EnrolledPhoto[] = [];
  const waiting = new Map<EnrolledPhoto, DescribedFace>();
  const store = async (name: string): Promise<void> => {
    if (waiting.size === 0) return;
    const embeddings = Array.from(waiting.values(), ({ embedding }) => embedding);
    const owners = await gallery.otherOwners(model, name, embeddings, { signal: options.signal });
    const additions = await gallery.add(
      model,
      Array.from(waiting, ([{ file }, { vector, yaw, quality }]) => ({
        name,
        vector,
        yaw,
        quality,
        source: sourceOf(file),
        pipeline: engine.pipelineId,
      })),
    );
    for (const [at, photo] of [...waiting.keys()].entries()) {
      photo.face = additions[at].face;
      photo.status = additions[at].added ? "added" : "duplicate";
      if (owners[at] !== undefined) photo.belongsTo = owners[at];
    }
    waiting.clear();
  };
  const finish = async (typedName: string): Promise<Enrolment> => {
    await store(typedName);
    const faces = photos.flatMap(({ face }) => face ?? []);
    if (faces.length === 0) return { name: typedName, added: 0, photos };
    const unusual = new Set(await gallery.unusualFaces(model, typedName, faces));
    for (const photo of photos) if (photo.face !== undefined && unusual.has(photo.face)) photo.unusual = true;
    return { name: normalizeName(typedName), added: photos.filter(({ status }) => status === "added").length, photos };
  };

  for await (const { input: step, value: face, error } of described) {
    if (step.last) {
      const enrolment = await finish(step.name);
      photos = [];
      enrolments.push(enrolment);
      options.onPerson?.(enrolment);
      continue;
    }
    const origin = originOf(engine, photoOf(step.input), photos.length);
    const refusal = face ? refusalOf(face, origin.file ?? "the photo") : error;
    const photo: EnrolledPhoto = {
      ...origin,
      ...(refusal ? { status: "refused", error: refusal } : { status: "added" }),
      ...(face && { box: face.box, quality: face.quality, flaws: face.flaws }),
    };
    photos.push(photo);
    if (!face || refusal) continue;
    waiting.set(photo, face);
    if (waiting.size >= STORE_EVERY) await store(step.name);
  }
  return enrolments;
}

export async function enroll<Input>(
  engine: Engine<Input>,
  gallery: Gallery,
  name: string,
  photos: Portrait<Input> | Inputs<Portrait<Input>>,
  options: EnrollOptions = {},
): Promise<Enrolment> {
  checkOptions("enroll", options, ENROLL_OPTIONS);
  const [enrolment] = await enrollMany(
    engine,
    gallery,
    [{ name: normalizeName(name), photos: listOf<Portrait<Input>>(photos) }],
    options,
  );
  return enrolment;
}
