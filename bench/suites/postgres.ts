// The PostgreSQL gallery beside the SQLite one. Run it as `scripts/with-postgres.sh npm run bench -- postgres`.

import { randomUUID } from "node:crypto";
import type { Gallery } from "@rrnn/node";
import { fileOf, fill, modelOf, readRows, type Workload } from "../gallery/ours";
import { loadWorkload, POSTGRES_SIZE, prepare, shown } from "../gallery/workload";
import { Missing, medianMs, type Suite } from "../support/suite";

type Job = Workload & { scratch: string };

async function compare(postgres: Gallery, workload: Job): Promise<Record<string, number>> {
  const [{ calibrate }, { openGallery }] = await Promise.all([import("@rrnn/filter-match"), import("@rrnn/node")]);
  const probes = readRows(workload, `probes-${workload.size}`).slice(0, 256);
  const strangers = readRows(workload, "strangers");
  const calibration = calibrate(strangers.map((embedding, at) => ({ name: `${at}`, embedding })));
  const model = { ...modelOf(workload), calibration };
  const measure = async (gallery: Gallery): Promise<{ load: number; one: number; names: (string | null)[] }> => ({
    load: await medianMs(() => fill(gallery, workload), { runs: 1, warmUps: 0 }),
    names: (await gallery.identify(model, probes)).map(({ name }) => name),
    one: await medianMs((run) => gallery.identify(model, [probes[run]]), { runs: 51 }),
  });
  const sqlite = await openGallery(fileOf(workload.scratch, workload.size));
  const [file, server] = [await measure(sqlite), await measure(postgres)];
  await sqlite.close();
  const share = (holds: (name: string | null, at: number) => boolean): number =>
    (100 * file.names.filter(holds).length) / probes.length;
  return {
    fileOne: file.one,
    fileLoad: file.load / 1000,
    one: server.one,
    load: server.load / 1000,
    named: share((name) => name !== null),
    agreement: share((name, at) => name === server.names[at]),
  };
}

/** Works in a schema of its own, and drops it. */
async function both(workload: Job): Promise<Record<string, number>> {
  const [{ default: pg }, { openPostgresGallery }] = await Promise.all([import("pg"), import("@rrnn/pgvector")]);
  const url = new URL(process.env.RRNN_POSTGRES_URL ?? "");
  const admin = new pg.Client({ connectionString: url.href });
  const schema = `bench_${randomUUID().slice(0, 8)}`;
  await admin.connect();
  await admin.query(`CREATE EXTENSION IF NOT EXISTS vector; CREATE SCHEMA ${schema}`);
  try {
    url.searchParams.set("options", `-c search_path=${schema},public`);
    const postgres = await openPostgresGallery(url.href);
    return await compare(postgres, workload).finally(() => postgres.close());
  } finally {
    await admin.query(`DROP SCHEMA ${schema} CASCADE`);
    await admin.end();
  }
}

export const suite: Suite = {
  contenders: { prepare, both },
  async rows(bench) {
    if (!process.env.RRNN_POSTGRES_URL) throw new Missing("no server; run it under scripts/with-postgres.sh");
    const figures = await bench.measure("both", {
      ...(await loadWorkload(bench)),
      scratch: bench.scratch,
      size: POSTGRES_SIZE,
    });
    const common = {
      interface: "library",
      size: `${POSTGRES_SIZE.toLocaleString("en")} faces`,
      peer: "Our SQLite gallery",
    } as const;
    const outcome = `${shown(figures, "named", 1)}% of probes named, ${shown(figures, "agreement", 1)}% alike in both`;
    return [
      {
        ...common,
        feature: "PostgreSQL identify",
        size: `${common.size}; ${outcome}`,
        unit: "ms",
        ours: figures("one"),
        theirs: figures("fileOne"),
      },
      {
        ...common,
        feature: "PostgreSQL load and index",
        unit: "s",
        ours: figures("load"),
        theirs: figures("fileLoad"),
      },
    ];
  },
};
