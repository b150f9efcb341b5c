// The work on pixels, as calls whose arguments and results are plain data, so that they can run in any thread.

import {
  alignFace,
  type Detector,
  type Face,
  findFaces,
  followFace,
  type Image,
  type Landmarker,
  Picture,
  type SearchMode,
} from "@rrnn/align-rotate";
import { type Alignment, cutToFrame, LEAST_FACE, scaleFace } from "@rrnn/align-rotate/internal";
import type { Calibration, EmbeddingModel, FaceFeatures, Head } from "@rrnn/core/contracts";
import { RrnnError } from "@rrnn/core/errors";
import type { Embedder } from "@rrnn/models";
import type { FaceGrader } from "@rrnn/models/internal";
import type { CroppedFace, DescribedFace, Selection } from "../engine";
import { remembering } from "./remembering";
import { selectFaces } from "./selection";

export interface DecodedPhoto {
  /** Upright. It may be a reduction of a very large photo. */
  image: Image;
  /** As the photo is displayed. */
  width: number;
  height: number;
}

export interface PipelineParts<Input> {
  decode(input: Input): Promise<DecodedPhoto>;
  detector: Detector;
  /** Without one, the detector's own landmarks are used. */
  landmarker?: Landmarker;
  embedder: Embedder;
  /** Replaces the embedder's own head and calibration. */
  head?: { head: Head; calibration?: Calibration };
  /** Without one, faces keep the plain grade that the search gives them. */
  grader?: FaceGrader;
  /** The backend's. It is a part of the `pipelineId`. */
  rounding?: string;
  search?: SearchMode;
}

export interface PipelineRequest {
  select?: Selection;
  search?: SearchMode;
  smallestFace?: number;
  label?: string;
}

export interface HeadInfo extends Omit<Head, "apply" | "below"> {
  below?: HeadInfo;
}

export interface PipelineInfo {
  pipelineId: string;
  model: Omit<EmbeddingModel, "head"> & { head?: HeadInfo };
}

export interface Pipeline<Input> {
  info(): Promise<PipelineInfo>;
  detect(input: Input, request: PipelineRequest): Promise<Face[]>;
  describe(input: Input, request: PipelineRequest): Promise<DescribedFace[]>;
  crop(input: Input, alignment: Alignment, request: PipelineRequest): Promise<CroppedFace[]>;
  follow(image: Image, previous: readonly Face[]): Promise<(Face | null)[]>;
  embedFaces(image: Image, faces: readonly Face[]): Promise<DescribedFace[]>;
  /** `depth` counts the steps down through `below`. */
  applyHead(faces: readonly FaceFeatures[], depth?: number): Promise<Float32Array[]>;
}

/** Goes up when a change to the search, to alignment or to quality makes cached features stale. */
const SEARCH_REVISION = 5;

function checkVectors(source: { id: string; dimensions: number }, vectors: Float32Array[], count: number): void {
  const misfit = vectors.find((vector) => vector.length !== source.dimensions);
  if (vectors.length !== count || misfit) {
    const got = `${vectors.length} x ${(misfit ?? vectors[0])?.length ?? 0}`;
    throw new RrnnError("SHAPE_MISMATCH", `"${source.id}" gave ${got} values, not ${count} x ${source.dimensions}.`);
  }
  if (!vectors.every((vector) => vector.every(Number.isFinite))) {
    throw new RrnnError("INVALID_VECTOR", `"${source.id}" gave a value that is not finite.`);
  }
}

/** A held image arrives as a Picture, with the reductions that earlier calls made. */
const pictureOf = (image: Image): Picture => (image instanceof Picture ? image : new Picture(image));

function infoOf(head: Head | undefined): HeadInfo | undefined {
  return head && { id: head.id, dimensions: head.dimensions, below: infoOf(head.below) };
}

/** Joins a decoder, a detector, a landmarker and an embedder into the steps from a photo to its faces. */
export function createPipeline<Input>(parts: PipelineParts<Input>): Pipeline<Input> {
  const { detector, landmarker, embedder, grader, search: defaultSearch = "auto" } = parts;
  const { head, calibration } = parts.head ?? embedder;
  const finders = { detector, landmarker, embedder: remembering(embedder) };

  const heads: Head[] = [];
  for (let each = head; each; each = each.below) heads.push(each);

  const applyHead = async (faces: readonly FaceFeatures[], depth = 0): Promise<Float32Array[]> => {
    if (!head) return faces.map(({ vector }) => vector);
    const embeddings = await heads[depth].apply(faces);
    checkVectors(heads[depth], embeddings, faces.length);
    return embeddings;
  };

  const graded = async <F extends Face>(picture: Picture, faces: F[]): Promise<F[]> =>
    grader ? grader.grade(picture, faces) : faces;

  const describeFaces = async (picture: Picture, faces: readonly Face[]): Promise<DescribedFace[]> => {
    if (faces.length === 0) return [];
    const vectors = await finders.embedder.embed(picture, faces);
    checkVectors(embedder, vectors, faces.length);
    const features = await graded(
      picture,
      faces.map((face, index) => ({ ...face, vector: vectors[index] })),
    );
    const embeddings = await applyHead(features);
    return features.map((face, index) => ({ ...face, embedding: embeddings[index] }));
  };

  const withFaces = async <Result extends Face>(
    input: Input,
    { select = "all", search = defaultSearch, smallestFace, label }: PipelineRequest,
    finish: (picture: Picture, faces: Face[]) => Promise<Result[]> | Result[],
  ): Promise<Result[]> => {
    const { image, width } = await parts.decode(input);
    const picture = pictureOf(image);
    const reduction = width / image.width;
    // A reduced photo shows no face smaller than this, whatever was asked for.
    const smallest = smallestFace && Math.max(LEAST_FACE, smallestFace / reduction);
    const found = await findFaces(picture, { ...finders, search, smallestFace: smallest });
    const results = await finish(picture, selectFaces(found, picture, select, label));
    return results.map((face) => scaleFace(cutToFrame(face, picture), reduction));
  };

  return {
    info: async () => ({
      pipelineId: [
        detector.id ?? "unnamed",
        landmarker?.id ?? "none",
        defaultSearch,
        SEARCH_REVISION,
        embedder.variant,
        parts.rounding,
      ]
        .filter((part) => part !== undefined)
        .join("/"),
      model: {
        id: embedder.id,
        dimensions: embedder.dimensions,
        head: infoOf(head),
        calibration,
      },
    }),
    detect: (input, request) => withFaces(input, request, graded),
    describe: (input, request) => withFaces(input, request, describeFaces),
    crop: (input, alignment, request) =>
      withFaces(input, request, (picture, faces) =>
        graded(
          picture,
          faces.map((face) => ({ ...face, crop: alignFace(picture, face, alignment) })),
        ),
      ),
    async follow(image, previous) {
      const picture = pictureOf(image);
      const faces: (Face | null)[] = [];
      for (const face of previous) {
        const found = await followFace(picture, face, finders);
        faces.push(found && cutToFrame((await graded(picture, [found]))[0], picture));
      }
      return faces;
    },
    embedFaces: async (image, faces) => describeFaces(pictureOf(image), faces),
    applyHead,
  };
}
