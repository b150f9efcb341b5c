import { type ErrorInfo, RrnnError } from "@rrnn/core/errors";
import type { Sample } from "../types";
import { DATASETS, type DatasetName } from "./catalog";
import { CELEBA_FILES, readCelebA } from "./celeba";
import { type CfpPhoto, readCfp } from "./cfp";
import { findFiles } from "./files";
import { readLfw } from "./lfw";
import { LONDON_PHOTOS, readLondon } from "./london";
import { MULTIPIE_PHOTOS, readMultiPie } from "./multipie";
import { POINTING04_PHOTOS, readPointing04 } from "./pointing04";
import { WIDER_LISTS } from "./wider";
import { YTC_CLIPS } from "./ytc";

export type Layout = DatasetName | "folder";

/** The labelled photos of a folder, and the layout that they were found in. */
export interface PhotoSet {
  layout: Layout;
  /** With `yaw` or `view` where the set labels them. */
  photos: (Sample & { yaw?: number; view?: CfpPhoto["view"] })[];
  /** What could not be listed in a plain folder. */
  failures?: { file: string; error: ErrorInfo }[];
}

/** Lists a folder with a subfolder for each person, as `listPeople` of @rrnn/node does. */
export type PeopleLister = (folder: string) => Promise<{
  people: readonly { name: string; photos: readonly string[] }[];
  failures?: PhotoSet["failures"];
}>;

/** What gives each layout away; the patterns that walk the whole folder come last. */
const MARKERS: readonly [DatasetName, string | string[]][] = [
  ["lfw", "pairs.txt"],
  ["cfp", "Protocol/Pair_list_F.txt"],
  ["celeba", CELEBA_FILES],
  ["ytf", "splits.txt"],
  ["wider", WIDER_LISTS],
  ["pointing04", POINTING04_PHOTOS],
  ["london", LONDON_PHOTOS],
  ["multipie", MULTIPIE_PHOTOS],
  ["ytc", YTC_CLIPS],
];

/** Which data set a folder holds. Anything else is taken for a folder with a subfolder for each person. */
export async function detectLayout(folder: string): Promise<Layout> {
  for (const [layout, pattern] of MARKERS) if ((await findFiles(folder, pattern)).length > 0) return layout;
  return "folder";
}

/** The labelled photos of a folder in any layout. */
export async function readPhotoSet(folder: string, listPeople: PeopleLister): Promise<PhotoSet> {
  const layout = await detectLayout(folder);
  switch (layout) {
    case "lfw":
      return { layout, photos: (await readLfw(folder)).photos };
    case "cfp":
      return { layout, photos: (await readCfp(folder)).photos };
    case "celeba":
      return { layout, photos: await readCelebA(folder) };
    case "london":
      return { layout, photos: await readLondon(folder) };
    case "multipie":
      return { layout, photos: await readMultiPie(folder) };
    case "pointing04":
      return { layout, photos: await readPointing04(folder) };
    case "wider":
      throw new RrnnError("DATASET_INVALID", `${folder} is laid out as WIDER FACE, which names nobody.`);
    case "ytc":
    case "ytf":
      throw new RrnnError("DATASET_INVALID", `${folder} is laid out as ${DATASETS[layout].title}, a set of videos.`);
    case "folder": {
      const { people, failures } = await listPeople(folder);
      const photos = people.flatMap(({ name, photos }) => photos.map((file) => ({ file, person: name })));
      if (photos.length > 0) return { layout, photos, failures };
      throw new RrnnError("DATASET_MISSING", `${folder} has no photos laid out as <person's name>/<photo>.`);
    }
  }
}
