// Saving what is whole in a damaged gallery file. Nothing is written to that file.

import { basename } from "node:path";
import type { TaskOptions } from "@rrnn/core/contracts";
import { isRrnnError, RrnnError } from "@rrnn/core/errors";
import { checkOptions, createPacer, is } from "@rrnn/core/internal";
import type { Gallery, StoreState } from "@rrnn/filter-match";
import { decodeFace, type ImportResult, normalizeName } from "@rrnn/filter-match/internal";
import { Connection } from "./connection";
import { checkIsPath, findFile } from "./open";
import {
  type Documents,
  type FaceRow,
  integer,
  LAST_HASH,
  type PersonRow,
  readDocument,
  readFaces,
  readPeople,
} from "./rows";
import { setViews } from "./version-1";

const IDS_AT_ONCE = 2048;
/** Version 1 has no checksums. There, this many zeros in a row are taken for a part of the file that was lost. */
const SUSPECT_ZEROS = Buffer.alloc(32);

interface Salvage extends ImportResult {
  /** Faces that could not be saved. */
  lost: number;
  /** What the people are now called whose faces were whole, but whose name and data were not. */
  unnamed: string[];
  calibrationsLost: boolean;
}

/** The result of the first of `jobs` that meets no damage and finds something. */
async function firstWhole<T>(connection: Connection, ...jobs: (() => T | undefined)[]): Promise<T | undefined> {
  for (const job of jobs) {
    const result = await connection.read(job).catch((error) => {
      if (!isRrnnError(error, "GALLERY_DAMAGED")) throw error;
    });
    if (result !== undefined) return result as T;
  }
  return undefined;
}

/** From the id of each row that the index `${table}_copy` still shows to its `key`, which that index starts with. */
async function keysInCopy(
  connection: Connection,
  table: string,
  key: string,
  last: number,
): Promise<Map<number, number>> {
  const keys = new Map<number, number>();
  const sql = `SELECT ${[`id`, key].map(integer)} FROM ${table} INDEXED BY ${table}_copy WHERE ${key} BETWEEN ? AND ?`;
  const read = (from: number, to: number): Promise<[number, number][] | undefined> =>
    firstWhole(connection, () => connection.rows<[number, number]>(sql, from, to));
  // A range that meets damage is tried again in parts, twice over.
  const gather = async (from: number, to: number, depth: number): Promise<void> => {
    const rows = await read(from, to);
    for (const [id, value] of rows ?? []) keys.set(id, value);
    if (rows || depth === 2 || from === to) return;
    const step = Math.ceil((to - from + 1) / 32);
    for (let start = from; start <= to; start += step) await gather(start, start + step - 1, depth + 1);
  };
  if (connection.checked) await gather(0, last, 0);
  return keys;
}

/** Each face that is whole, with its person if their row is too. A row that its table has lost is looked for in the table's copy. */
async function* wholeFaces(
  connection: Connection,
  { lastFace }: StoreState,
  { signal, onProgress }: TaskOptions,
): AsyncGenerator<[FaceRow, PersonRow | undefined]> {
  const pace = createPacer(signal);
  const owners = await keysInCopy(connection, "faces", "person", lastFace);
  const hashes = await keysInCopy(connection, "people", "hash", LAST_HASH);
  const find = <Row extends { id: number }>(
    read: (connection: Connection, where: string, values: number[], table: string) => Row[],
    [table, key, keys]: [string, string, Map<number, number>],
    id: number,
  ): Promise<Row | undefined> => {
    const pick = (rows: Row[]): Row | undefined => rows.find((row) => row.id === id);
    const [copy, value] = [`${table} INDEXED BY ${table}_copy`, keys.get(id)];
    return firstWhole(
      connection,
      () => pick(read(connection, `${table}.id = ?`, [id], table)),
      () =>
        value === undefined ? undefined : pick(read(connection, `${key} = ? AND +${table}.id = ?`, [value, id], copy)),
    );
  };

  for (let id = 1; id <= lastFace; id++) {
    const face = await find(readFaces, ["faces", "person", owners], id);
    const person = face && (await find(readPeople, ["people", "hash", hashes], face.person));
    if (face) yield [face, person];
    if (id % IDS_AT_ONCE === 0) onProgress?.({ done: id, total: lastFace });
    await pace();
  }
}

/**
 * Adds to `gallery` the faces of a damaged gallery file that are whole, with their people's data and calibrations. It
 * never writes to that file.
 */
export async function salvageGallery(gallery: Gallery, path: string, options: TaskOptions = {}): Promise<Salvage> {
  checkOptions("salvageGallery", options, is.TASK);
  checkIsPath(path);
  const connection = await Connection.open(await findFile(path), { salvage: true });
  try {
    const sql = "SELECT 1 FROM gallery.sqlite_schema WHERE name = 'state'";
    await connection.read(() => setViews(connection, connection.rows(sql).length > 0));
    const copy = "documents INDEXED BY documents_copy";
    const document = <Name extends keyof Documents>(name: Name): Promise<Documents[Name] | undefined> =>
      firstWhole(
        connection,
        () => readDocument(connection, name),
        () => readDocument(connection, name, copy),
      );
    const [state, calibrations] = [await document("state"), await document("calibrations")];
    if (!state) {
      const message = `Nothing in ${path} can be read as a gallery. Restore it from a backup.`;
      throw new RrnnError("GALLERY_DAMAGED", message, { file: path });
    }

    const unnamed = new Set<string>();
    async function* lines({ model }: StoreState): AsyncGenerator<string> {
      const header = { format: "rrnn-gallery", version: 2, model: model ?? null };
      yield JSON.stringify({ ...header, calibrations: Object.fromEntries(calibrations ?? []) });
      for await (const [face, person] of wholeFaces(connection, state as StoreState, options)) {
        const found = await firstWhole(connection, () => decodeFace(face.data));
        if (!found || found.vector.length !== model?.dimensions) continue;
        if (!connection.checked && Buffer.from(face.data).includes(SUSPECT_ZEROS)) continue;
        const name = person?.name ?? normalizeName(`Person ${face.person} of ${basename(path).slice(-100)}`);
        if (!person) unnamed.add(name);
        yield JSON.stringify({ name, data: JSON.parse(person?.json || "null"), ...found, vector: [...found.vector] });
      }
      yield JSON.stringify({ end: true });
    }
    const saved = await gallery.import(lines(state), { signal: options.signal });
    const lost = state.faces - saved.added - saved.duplicates;
    return { ...saved, lost, unnamed: [...unnamed], calibrationsLost: !calibrations };
  } finally {
    await connection.close();
  }
}
