import { RrnnError } from "@rrnn/core/errors";
import type { Connection } from "./connection";

/** "rrnn" in ASCII. */
const APPLICATION_ID = 0x72726e6e;
const VERSION = 1;

// A person's id is that of their first face. `name` and `data` are ids of slots, which hold all that is personal.
const SCHEMA = `
  CREATE TABLE gallery.state (
    model TEXT, dimensions INTEGER,
    people INTEGER NOT NULL, faces INTEGER NOT NULL, last_face INTEGER NOT NULL, removals INTEGER NOT NULL
  );
  INSERT INTO state VALUES (NULL, NULL, 0, 0, 0, 0);
  CREATE TABLE gallery.slots (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
  CREATE TABLE gallery.free_slots (size INTEGER, slot INTEGER, PRIMARY KEY (size, slot)) WITHOUT ROWID;
  CREATE TABLE gallery.people (id INTEGER PRIMARY KEY, name INTEGER NOT NULL, name_hash INTEGER NOT NULL);
  CREATE INDEX gallery.people_by_name ON people (name_hash);
  CREATE TABLE gallery.faces (id INTEGER PRIMARY KEY, person INTEGER NOT NULL, data INTEGER NOT NULL);
  CREATE INDEX gallery.faces_by_person ON faces (person);
  CREATE TABLE gallery.removals (number INTEGER PRIMARY KEY, face INTEGER NOT NULL);
  CREATE TABLE gallery.blocks (block INTEGER, space TEXT, data BLOB NOT NULL, PRIMARY KEY (block, space));
  CREATE TABLE gallery.calibrations (space TEXT PRIMARY KEY, json TEXT NOT NULL);
  PRAGMA gallery.application_id = ${APPLICATION_ID};
  PRAGMA gallery.user_version = ${VERSION};`;

/** True for a file with nothing in it yet. Throws for one that is not a gallery that we can read. */
function isBlank(connection: Connection): boolean {
  const [[tables]] = connection.rows<[number]>("SELECT count(*) FROM gallery.sqlite_schema");
  if (tables === 0) return true;
  const [[application]] = connection.rows<[number]>("PRAGMA gallery.application_id");
  const [[version]] = connection.rows<[number]>("PRAGMA gallery.user_version");
  if (application !== APPLICATION_ID) {
    throw new RrnnError("GALLERY_DAMAGED", `${connection.path} is another program's database, not a gallery.`);
  }
  if (version > VERSION) {
    const message = `${connection.path} has format ${version}, and this rrnn reads format ${VERSION}. Upgrade rrnn.`;
    throw new RrnnError("GALLERY_TOO_NEW", message);
  }
  return false;
}

/** Checks the format, and lays out a blank file after `beforeCreating`. */
export async function prepareSchema(connection: Connection, beforeCreating: () => Promise<void>): Promise<void> {
  if (!(await connection.read(() => isBlank(connection)))) return;
  await beforeCreating();
  await connection.write(() => {
    if (isBlank(connection)) connection.exec(SCHEMA);
  });
}
