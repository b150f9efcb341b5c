import { messageOf, RrnnError } from "@rrnn/core/errors";
import type { Database, Query } from "./database";

const VERSION = 1;
/** "rrnn" in ASCII. Held while tables are made. */
export const CREATION_LOCK = 0x72726e6e;

// A person's id is that of their first face. Each head gets a table of its own, listed in rrnn_spaces.
const SCHEMA = `
  CREATE TABLE rrnn_state (
    version integer NOT NULL, model text, dimensions integer,
    people integer NOT NULL, faces integer NOT NULL, last_face integer NOT NULL, removals integer NOT NULL
  );
  INSERT INTO rrnn_state VALUES (${VERSION}, NULL, NULL, 0, 0, 0, 0);
  CREATE TABLE rrnn_people (id integer PRIMARY KEY, name text COLLATE "C" NOT NULL UNIQUE);
  CREATE TABLE rrnn_faces (id integer PRIMARY KEY, person integer NOT NULL REFERENCES rrnn_people, data bytea NOT NULL);
  CREATE INDEX ON rrnn_faces (person);
  CREATE TABLE rrnn_removals (number integer PRIMARY KEY, face integer NOT NULL);
  CREATE TABLE rrnn_calibrations (space text PRIMARY KEY, calibration json NOT NULL);
  CREATE TABLE rrnn_spaces (space text PRIMARY KEY, table_name text NOT NULL, through integer NOT NULL);`;

/** Only in the first schema of the search path, so that a gallery further along it is never taken for this one. */
async function exists(query: Query): Promise<boolean> {
  const rows = await query("SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'rrnn_state'");
  return rows.length > 0;
}

export async function prepareSchema(database: Database, create: boolean): Promise<void> {
  if (!(await exists(database.query))) {
    if (!create) throw new RrnnError("FILE_NOT_FOUND", `${database.name} has no gallery. Enrol someone first.`);
    await database.transaction(async (query) => {
      await query("SELECT pg_advisory_xact_lock($1)", CREATION_LOCK);
      if (await exists(query)) return;
      await query("CREATE EXTENSION IF NOT EXISTS vector").catch((cause) => {
        const advice = "Install pgvector on the server, and have its administrator run CREATE EXTENSION vector.";
        throw new RrnnError("STORE_UNAVAILABLE", `${messageOf(cause)}. ${advice}`, { cause });
      });
      await query(SCHEMA);
    });
  }
  const [[version]] = await database.query<[number]>("SELECT version FROM rrnn_state");
  if (version <= VERSION) return;
  const message = `The gallery in ${database.name} has format ${version}, and this rrnn reads ${VERSION}. Upgrade rrnn.`;
  throw new RrnnError("GALLERY_TOO_NEW", message);
}
