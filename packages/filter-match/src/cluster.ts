// Average-linkage clustering that only looks at near neighbours.

import type { Calibration, TaskOptions } from "@rrnn/core/contracts";
import { RrnnError } from "@rrnn/core/errors";
import { checkOptions, createPacer, is } from "@rrnn/core/internal";
import { checkDimensions, checkVector, euclidean, type Vector } from "./distance";
import { MATCH_OPTIONS } from "./gallery/options";
import { albumChances, RATES, Rule } from "./rule";
import { BLOCK_ROWS, toByteRecords, toFloatRecords } from "./search/records";
import { QUERIES_AT_ONCE, Scanner } from "./search/scanner";

export interface ClusterOptions extends TaskOptions {
  calibration: Calibration;
  /** The chance that a lone stranger is put in somebody's group. Lower gives purer groups, and more of them. */
  falseMatchRate?: number;
  /** For each embedding, the photo that it is from. Faces seen together are grouped only beyond doubt. */
  photos?: readonly (number | string)[];
}

const NEIGHBOURS = 12;
/** Two groups are seen together if they share this part of the smaller one's photos. A rare collage does not count. */
const TOGETHER = 0.1;
/** The time grows with the square: about an hour at this size. */
const MOST_FACES = 1_000_000;

interface Group {
  size: number;
  centre: Float32Array;
  /** The mean squared distance of its faces from the centre. */
  spread: number;
  photos?: Set<number | string>;
  mergedInto?: Group;
}

interface Link {
  groups: [Group, Group];
  distance: number;
}

function rootOf(group: Group): Group {
  let root = group;
  while (root.mergedInto) root = root.mergedInto;
  return root;
}

/** The root mean square of the distances between the faces of one group and those of the other. */
const linkage = (a: Group, b: Group): number => Math.sqrt(euclidean(a.centre, b.centre) ** 2 + a.spread + b.spread);

function seenTogether(a: Group, b: Group): boolean {
  if (!a.photos || !b.photos) return false;
  const [fewer, more] = a.photos.size <= b.photos.size ? [a.photos, b.photos] : [b.photos, a.photos];
  return [...fewer].filter((photo) => more.has(photo)).length >= TOGETHER * fewer.size;
}

/** Merges the smaller group into the larger, and returns that. */
function merge(a: Group, b: Group): Group {
  const [large, small] = a.size >= b.size ? [a, b] : [b, a];
  const share = small.size / (large.size + small.size);
  const gap = euclidean(large.centre, small.centre) ** 2;
  large.spread = (1 - share) * large.spread + share * small.spread + share * (1 - share) * gap;
  large.centre = large.centre.map((value, index) => value + share * (small.centre[index] - value));
  large.size += small.size;
  for (const photo of small.photos ?? []) large.photos?.add(photo);
  small.mergedInto = large;
  return large;
}

/** The links that are `near` from each of `changed` to its nearest `groups`, shortest first. */
async function findLinks(
  groups: Group[],
  changed: Group[],
  near: (distance: number) => boolean,
  options: TaskOptions,
): Promise<Link[]> {
  const pace = createPacer(options.signal);
  const dimensions = groups[0].centre.length;
  const scanner = new Scanner(dimensions);
  scanner.reserve(groups.length);
  for (let first = 0; first < groups.length; first += BLOCK_ROWS) {
    const faces = groups
      .slice(first, first + BLOCK_ROWS)
      .map(({ centre }, at) => ({ face: first + at, person: first + at, embedding: centre }));
    scanner.append(toByteRecords(toFloatRecords(faces, dimensions), dimensions));
    await pace();
  }
  const links: Link[] = [];
  for (let first = 0; first < changed.length; first += QUERIES_AT_ONCE) {
    const batch = changed.slice(first, first + QUERIES_AT_ONCE);
    const centres = batch.map(({ centre }) => centre);
    const found = await scanner.search(centres, { k: NEIGHBOURS + 1, method: "shortlist", metric: "l2" }, pace);
    found.forEach((hits, at) => {
      for (const hit of hits) {
        const [from, to] = [batch[at], groups[hit.face]];
        const distance = Math.sqrt(hit.distance ** 2 + from.spread + to.spread);
        if (from !== to && near(distance)) links.push({ groups: [from, to], distance });
      }
    });
    options.onProgress?.({ stage: "cluster", done: first + batch.length, total: changed.length });
  }
  return links.sort((a, b) => a.distance - b.distance);
}

/**
 * Gives each embedding the number of its person. Group 0 is the largest.
 *
 * It is average linkage over each face's 12 nearest neighbours. Two groups merge while the root mean square distance
 * between their faces is under the threshold for so many faces, so one doubtful face cannot chain two people together.
 * The time grows with the square of the number of faces, and the limit is a million.
 */
export async function cluster(embeddings: readonly Vector[], options: ClusterOptions): Promise<number[]> {
  checkOptions("cluster", options ?? {}, { ...MATCH_OPTIONS, photos: is.anything, ...is.TASK });
  const { calibration, falseMatchRate = RATES.album, photos } = options ?? {};
  const rule = new Rule(calibration, falseMatchRate);
  const near = (distance: number, together = false): boolean =>
    rule.accepts(distance, albumChances(rule, embeddings.length, together));
  if (photos && photos.length !== embeddings.length) {
    throw new RrnnError("INVALID_ARGUMENT", `There are ${embeddings.length} embeddings, but ${photos.length} photos.`);
  }
  if (embeddings.length === 0) return [];
  if (embeddings.length > MOST_FACES) {
    throw new RrnnError("LIMIT_EXCEEDED", `cluster takes up to ${MOST_FACES} faces, and got ${embeddings.length}.`);
  }
  checkDimensions(embeddings[0]?.length, "The first embedding");
  const singles = embeddings.map((embedding, at): Group => {
    checkVector(embedding, embeddings[0].length, `Embedding ${at}`);
    return { size: 1, centre: Float32Array.from(embedding), spread: 0, photos: photos && new Set([photos[at]]) };
  });

  // A burst of near copies are all each other's neighbours, so groups that grew look for neighbours again.
  const pace = createPacer(options.signal);
  let groups = singles;
  for (let changed = singles; changed.length > 0;) {
    const grown = new Set<Group>();
    for (const link of await findLinks(groups, changed, near, options)) {
      const [a, b] = link.groups.map(rootOf);
      if (a === b) continue;
      const distance = linkage(a, b);
      if (near(distance) && near(distance, seenTogether(a, b))) grown.add(merge(a, b));
      await pace();
    }
    groups = groups.filter((group) => !group.mergedInto);
    changed = groups.filter((group) => grown.has(group));
  }
  const numbers = new Map(groups.toSorted((a, b) => b.size - a.size).map((group, number) => [group, number]));
  return singles.map((single) => numbers.get(rootOf(single)) as number);
}
