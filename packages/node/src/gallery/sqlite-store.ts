import {
  type Addition,
  checkSameModel,
  type GalleryStore,
  type ModelIdentity,
  type NamedData,
  nameTaken,
  planAddition,
  planRemoval,
  type StoredFace,
  type StoreState,
  unknownPerson,
} from "@rrnn/filter-match";
import { createBlockCache, eraseFromBlocks } from "./block-cache";
import type { Connection } from "./connection";
import { eraseSlots, readSlot, writeSlots } from "./slots";

// Lists are passed as one JSON value, as each call into libsql costs more than a row does.
const IN_LIST = "IN (SELECT value FROM json_each(?))";
const PEOPLE = "people CROSS JOIN slots ON slots.id = people.name";
const FACES = "SELECT faces.id, person, bytes FROM faces CROSS JOIN slots ON slots.id = faces.data";

/** FNV-1a, folded to 24 bits. It finds a person without putting their name in an index. */
function hashOf(name: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x01000193);
  return (hash ^ (hash >>> 24)) & 0xffffff;
}

const toFace = ([id, person, bytes]: [number, number, Buffer]): StoredFace => ({ id, person, data: readSlot(bytes) });

function readState(connection: Connection): StoreState {
  const [[id, dimensions, people, faces, lastFace, removals]] =
    connection.rows<[string | null, number, number, number, number, number]>("SELECT * FROM state");
  return { model: id === null ? undefined : { id, dimensions }, people, faces, lastFace, removals };
}

/** Those of `names` who exist, each with their id and the slot of their name. */
function findPeople(connection: Connection, names: readonly string[]): Map<string, { id: number; slot: number }> {
  const wanted = new Set(names);
  const rows = connection.rows<[number, number, Buffer]>(
    `SELECT people.id, name, bytes FROM ${PEOPLE} WHERE name_hash ${IN_LIST}`,
    JSON.stringify([...wanted].map(hashOf)),
  );
  const found = rows.map(([id, slot, bytes]) => [readSlot(bytes).toString(), { id, slot }] as const);
  return new Map(found.filter(([name]) => wanted.has(name)));
}

function facesOfPerson(connection: Connection, person: number | undefined): StoredFace[] {
  if (person === undefined) return [];
  return connection.rows<[number, number, Buffer]>(`${FACES} WHERE person = ? ORDER BY faces.id`, person).map(toFace);
}

function add(connection: Connection, model: ModelIdentity, faces: readonly NamedData[]): Addition[] {
  const state = readState(connection);
  checkSameModel(state.model, model);
  const names = faces.map(({ name }) => name);
  const people = new Map(Array.from(findPeople(connection, names), ([name, { id }]) => [name, id]));
  const existing = new Map(Array.from(people, ([name, id]) => [name, facesOfPerson(connection, id)]));
  const { additions, fresh } = planAddition(faces, existing, state.lastFace);
  if (fresh.length === 0) return additions;

  const firsts = fresh.filter(({ name, id }) => !people.has(name) && people.set(name, id));
  const slots = writeSlots(connection, [
    ...fresh.map(({ data }) => data),
    ...firsts.map(({ name }) => Buffer.from(name)),
  ]);
  const triples = "SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?)";
  const faceRows = fresh.map(({ id, name }, at) => [id, people.get(name), slots[at]]);
  const personRows = firsts.map(({ id, name }, at) => [id, slots[fresh.length + at], hashOf(name)]);
  connection.run(`INSERT INTO faces ${triples}`, JSON.stringify(faceRows));
  connection.run(`INSERT INTO people ${triples}`, JSON.stringify(personRows));
  connection.run(
    "UPDATE state SET model = ?1, dimensions = ?2, people = people + ?3, faces = faces + ?4, last_face = last_face + ?4",
    model.id,
    model.dimensions,
    firsts.length,
    fresh.length,
  );
  return additions;
}

function rename(connection: Connection, from: string, to: string): void {
  const people = findPeople(connection, [from, to]);
  const person = people.get(from);
  if (!person) throw unknownPerson(from);
  if (to !== from && people.has(to)) throw nameTaken(to);
  eraseSlots(connection, [person.slot]);
  const [slot] = writeSlots(connection, [Buffer.from(to)]);
  connection.run("UPDATE people SET name = ?, name_hash = ? WHERE id = ?", slot, hashOf(to), person.id);
}

function remove(connection: Connection, name: string, wanted?: readonly number[]): number {
  const person = findPeople(connection, [name]).get(name);
  if (!person) throw unknownPerson(name);
  const held = connection.rows<[number]>("SELECT id FROM faces WHERE person = ?", person.id).flat();
  const ids = planRemoval(name, held, wanted);
  const list = JSON.stringify(ids);
  eraseSlots(
    connection,
    connection.rows<[number]>(`DELETE FROM faces WHERE id ${IN_LIST} RETURNING data`, list).flat(),
  );
  eraseFromBlocks(connection, ids);
  connection.run("INSERT INTO removals (face) SELECT value FROM json_each(?)", list);
  const wholly = ids.length === held.length;
  if (wholly) {
    eraseSlots(connection, [person.slot]);
    connection.run("DELETE FROM people WHERE id = ?", person.id);
  }
  const update = "UPDATE state SET people = people - ?1, faces = faces - ?2, removals = removals + ?2";
  connection.run(update, wholly ? 1 : 0, ids.length);
  return ids.length;
}

export function createSqliteStore(connection: Connection): GalleryStore {
  const query = <Row extends unknown[]>(sql: string, ...values: (number | string)[]): Promise<Row[]> =>
    connection.read(() => connection.rows<Row>(sql, ...values));

  return {
    state: () => connection.read(() => readState(connection)),
    add: (model, faces) => connection.write(() => add(connection, model, faces)),
    rename: (from, to) => connection.write(() => rename(connection, from, to)),
    remove: (name, faces) => connection.write(() => remove(connection, name, faces)),
    facesOf: (name) => connection.read(() => facesOfPerson(connection, findPeople(connection, [name]).get(name)?.id)),

    async people() {
      const count = "SELECT count(*) FROM faces WHERE person = people.id";
      const rows = await query<[Buffer, number]>(`SELECT bytes, (${count}) FROM ${PEOPLE}`);
      return rows.map(([bytes, faces]) => ({ name: readSlot(bytes).toString(), faces }));
    },
    async names(people) {
      const sql = `SELECT people.id, bytes FROM ${PEOPLE} WHERE people.id ${IN_LIST}`;
      const rows = await query<[number, Buffer]>(sql, JSON.stringify(people));
      return new Map(rows.map(([id, bytes]) => [id, readSlot(bytes).toString()]));
    },
    async facesBetween(after, through) {
      const sql = `${FACES} WHERE faces.id > ? AND faces.id <= ? ORDER BY faces.id`;
      return (await query<[number, number, Buffer]>(sql, after, through)).map(toFace);
    },
    async removedBetween(after, through) {
      return (
        await query<[number]>("SELECT face FROM removals WHERE number > ? AND number <= ?", after, through)
      ).flat();
    },
    async calibrations() {
      const rows = await query<[string, string]>("SELECT space, json FROM calibrations");
      return new Map(rows.map(([space, json]) => [space, JSON.parse(json)]));
    },
    setCalibration: (space, calibration) =>
      connection.write(() => {
        connection.run("DELETE FROM calibrations WHERE space = ?", space);
        if (calibration) connection.run("INSERT INTO calibrations VALUES (?, ?)", space, JSON.stringify(calibration));
      }),
    blocks: createBlockCache(connection),
    close: () => connection.close(),
  };
}
