import type { Face } from "@rrnn/align-rotate";
import type { TaskOptions } from "@rrnn/core/contracts";
import type { Gallery } from "@rrnn/filter-match";
import type { MatchOptions } from "@rrnn/filter-match/internal";
import { paced } from "../batch";
import type { Engine, FaceRequest } from "../engine";
import type { VideoOpener } from "../video/frames";
import { type VideoMethods, videoMethods } from "../video/methods";
import { type CalibrationResult, type Clustering, calibrate, cluster } from "./albums";
import type { Portrait } from "./chosen";
import { type EnrollManyOptions, type Enrolment, enroll, enrollMany, type PersonPhotos } from "./enroll";
import {
  detect,
  detectMany,
  type EmbeddedFace,
  embed,
  embedMany,
  type IdentifiedFace,
  type Inputs,
  identify,
  identifyMany,
  type ManyOptions,
  type NamingOptions,
  type PhotoResult,
  type Verification,
  type VerifyOptions,
  verify,
} from "./photos";
import type { EnrollOptions } from "./poor";

/**
 * Photos in, names out. Results are plain objects that survive JSON, and calls may overlap.
 *
 * A call copies the bytes or pixels that it is given, so you may refill your buffer at once. The `Many` calls,
 * `cluster`, and enrolment from anything but an array copy each photo when its turn comes, so a generator may yield one
 * buffer again and again. A call whose `signal` aborts fails with `ABORTED`, without waiting for the calls before it. A
 * worker that dies fails the calls that it had with `WORKER_FAILED`, and is replaced.
 */
export interface Recognizer<Input> extends VideoMethods<Input> {
  /** The pixel work, and `engine.model`, which a gallery's own methods take. */
  readonly engine: Engine<Input>;

  /** The faces of a photo, largest first. */
  detect(photo: Input, options?: FaceRequest): Promise<Face[]>;
  /**
   * The same faces, each with its `embedding`. Compare embeddings of one `space` by Euclidean distance, and do not
   * normalise them: a doubtful face has a longer one, which keeps it away from everyone.
   *
   * @example
   * ```ts
   * import { createRecognizer } from "@rrnn/node";
   *
   * const recognizer = await createRecognizer();
   * for (const { box, embedding, space } of await recognizer.embed("party.jpg")) console.log(box, embedding.length, space);
   * await recognizer.close();
   * ```
   */
  embed(photo: Input, options?: FaceRequest): Promise<EmbeddedFace[]>;
  /**
   * Each face with its name, or null for a stranger. The default `falseMatchRate` is 0.01.
   *
   * @example
   * ```ts
   * import { createGallery, createRecognizer } from "@rrnn/node";
   *
   * const [recognizer, gallery] = [await createRecognizer(), createGallery()];
   * await recognizer.enroll(gallery, "Ada", ["ada-1.jpg", "ada-2.jpg"]);
   * for (const face of await recognizer.identify(gallery, "party.jpg", { falseMatchRate: 0.001, candidates: 3 })) {
   *   console.log(face.name ?? face.reason, face.confidence, face.candidates);
   * }
   * await recognizer.close();
   * ```
   */
  identify(gallery: Gallery, photo: Input, options?: FaceRequest & NamingOptions): Promise<IdentifiedFace[]>;
  /**
   * Whether two photos are of the same person. It fails with `NO_FACE` or `NO_CLEAR_SUBJECT` if either has no one face
   * to compare. The default `falseMatchRate` is 0.001.
   *
   * @example
   * ```ts
   * import { createRecognizer } from "@rrnn/node";
   *
   * const recognizer = await createRecognizer();
   * const { same, distance, threshold } = await recognizer.verify("ada-1.jpg", "ada-2.jpg");
   * console.log(same, distance, threshold);
   * ```
   */
  verify(first: Input, second: Input, options?: VerifyOptions): Promise<Verification>;
  /**
   * Stores the subject of each photo, or the face that `{ photo, box }` points at. A photo with no one clear subject,
   * or too poor a one, is refused, with the reason. Faces are on disk before the call returns.
   *
   * A name has up to 255 characters and no control characters. It is stored in Unicode NFC, trimmed and with single
   * spaces, so `Zoë` is one person however it was typed. Case matters.
   *
   * @example
   * ```ts
   * import { createRecognizer, listPhotos, openGallery } from "@rrnn/node";
   *
   * const recognizer = await createRecognizer();
   * const gallery = await openGallery("people.db");
   *
   * const [largest] = await recognizer.detect("party.jpg");
   * await recognizer.enroll(gallery, "Bo", { photo: "party.jpg", box: largest.box });
   *
   * const { photos } = await listPhotos("album");
   * const { clusters } = await recognizer.cluster(photos);
   * const faces = clusters[0].map(({ index, box }) => ({ photo: photos[index], box }));
   * await recognizer.enroll(gallery, "Cy", faces);
   *
   * await gallery.close();
   * await recognizer.close();
   * ```
   */
  enroll(
    gallery: Gallery,
    name: string,
    photos: Portrait<Input> | Inputs<Portrait<Input>>,
    options?: EnrollOptions,
  ): Promise<Enrolment>;
  /** `enroll` for a list of people, such as `listPeople` gives, on every core. */
  enrollMany(
    gallery: Gallery,
    people: Iterable<PersonPhotos<Input>>,
    options?: EnrollManyOptions,
  ): Promise<Enrolment[]>;

  /** This and the next two give a result for each photo, in order. One that fails does not stop the rest. */
  detectMany(photos: Inputs<Input>, options?: ManyOptions): AsyncGenerator<PhotoResult<Face>>;
  embedMany(photos: Inputs<Input>, options?: ManyOptions): AsyncGenerator<PhotoResult<EmbeddedFace>>;
  identifyMany(
    gallery: Gallery,
    photos: Inputs<Input>,
    options?: ManyOptions & NamingOptions,
  ): AsyncGenerator<PhotoResult<IdentifiedFace>>;

  /**
   * Groups the faces of an unlabelled album by person. The default `falseMatchRate` is 0.1: lower it if people are
   * mixed, and raise it if one person is split.
   *
   * @example
   * ```ts
   * import { createRecognizer, listPhotos, writeContactSheet } from "@rrnn/node";
   *
   * const recognizer = await createRecognizer();
   * const { photos } = await listPhotos("album");
   * const { clusters } = await recognizer.cluster(photos);
   * for (const faces of clusters) console.log(faces.map(({ file }) => file));
   * await writeContactSheet(photos, clusters, "people.jpg");
   * await recognizer.close();
   * ```
   */
  cluster(photos: Inputs<Input>, options?: MatchOptions & TaskOptions): Promise<Clustering>;
  /** Measures how far apart 10 or more people lie, for the `calibration` option or `gallery.setCalibration`. */
  calibrate(people: Iterable<PersonPhotos<Input>>, options?: TaskOptions): Promise<CalibrationResult>;

  /** Closes the engine. Galleries stay open. */
  close(): Promise<void>;
}

/** A recognizer on an engine of your own. Without `openVideo`, a video is given as its frames. */
export function createRecognizer<Input>(engine: Engine<Input>, openVideo?: VideoOpener<Input>): Recognizer<Input> {
  const batches = paced(engine);
  return {
    engine,
    ...videoMethods(batches, openVideo),
    detect: (...rest) => detect(engine, ...rest),
    embed: (...rest) => embed(engine, ...rest),
    identify: (...rest) => identify(engine, ...rest),
    verify: (...rest) => verify(engine, ...rest),
    enroll: (...rest) => enroll(batches, ...rest),
    enrollMany: (...rest) => enrollMany(batches, ...rest),
    detectMany: (...rest) => detectMany(batches, ...rest),
    embedMany: (...rest) => embedMany(batches, ...rest),
    identifyMany: (...rest) => identifyMany(batches, ...rest),
    cluster: (...rest) => cluster(batches, ...rest),
    calibrate: (...rest) => calibrate(batches, ...rest),
    close: () => engine.close(),
  };
}
