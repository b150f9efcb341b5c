import type { Calibration } from "@rrnn/core/contracts";
import { checkOptions, is } from "@rrnn/core/internal";
import { createGallery, type Gallery, type GalleryStore } from "@rrnn/filter-match";
import type { Snapshot } from "@rrnn/filter-match/internal";
import { Database, LONG_TIMEOUT_MS, type Query } from "./database";
import { prepareSchema } from "./schema";
import { ServerIndex } from "./server-index";
import { add, dataOf, everyone, facesBetween, facesByName, move, readState, remove, rename, setData } from "./tables";

export interface PostgresOptions {
  /** Whether to create the schema and the tables if they are missing. Default true. */
  create?: boolean;
}

function viewOf({ query, close }: { query: Query; close(): Promise<void> }): Snapshot {
  return {
    state: () => readState(query),
    people: () => everyone(query),
    names: async (people) =>
      new Map(await query<[number, string]>("SELECT id, name FROM rrnn_people WHERE id = ANY($1)", people)),
    facesBetween: (after, through) => facesBetween(query, after, through),
    calibrations: async () => new Map(await query<[string, Calibration]>("SELECT * FROM rrnn_calibrations")),
    close,
  };
}

/** The store under `openPostgresGallery`, to wrap or to pass to `createGallery`. */
export async function openPostgresStore(url: string, options: PostgresOptions = {}): Promise<GalleryStore> {
  checkOptions("openPostgresGallery", options, { create: is.flag });
  const database = new Database(url);
  try {
    await prepareSchema(database, options.create ?? true);
  } catch (error) {
    await database.close();
    throw error;
  }
  const { query } = database;
  const write = <T>(job: (query: Query) => Promise<T>): Promise<T> => database.transaction(job, LONG_TIMEOUT_MS);

  return {
    ...viewOf({ query, close: () => database.close() }),
    snapshot: async () => viewOf(await database.snapshot()),
    add: (model, faces) => write((query) => add(query, model, faces)),
    rename: (from, to) => write((query) => rename(query, from, to)),
    remove: (name, faces) => write((query) => remove(query, name, faces)),
    move: (from, to, faces) => write((query) => move(query, from, to, faces)),
    setData: (data) => write((query) => setData(query, data)),
    dataOf: (names) => dataOf(query, names),
    facesOf: async (name) => (await facesByName(query, [name])).get(name) ?? [],
    async removedBetween(after, through) {
      const sql = "SELECT face FROM rrnn_removals WHERE number > $1 AND number <= $2";
      return (await query<[number]>(sql, after, through)).flat();
    },
    async setCalibration(space, calibration) {
      const upsert = "INSERT INTO rrnn_calibrations VALUES ($1, $2) ON CONFLICT (space) DO UPDATE SET calibration = $2";
      if (calibration) await query(upsert, space, JSON.stringify(calibration));
      else await query("DELETE FROM rrnn_calibrations WHERE space = $1", space);
    },
    openIndex: () => new ServerIndex(database),
  };
}

/**
 * Opens the gallery in the first schema of the connection's search path. Many machines may share it.
 *
 * Its tables are all named `rrnn_*`. A missing schema is created, and the extension goes in `public`. If the schema is
 * missing and the next one on the path holds a gallery, opening fails and says how to choose. Spaces and quotes around
 * the URL are dropped, and no message shows it.
 *
 * From 10,000 faces, the first search or `prepare` builds an HNSW index while writers wait. The method `shortlist` then
 * uses it in place of the filter, and `full` and `filter` still compare every face.
 */
export async function openPostgresGallery(url: string, options: PostgresOptions = {}): Promise<Gallery> {
  return createGallery(await openPostgresStore(url, options));
}
