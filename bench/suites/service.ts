// The example's check-in service beside a bare one on Human, over loopback. The clients share the cores with it.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type RunningService, startServer, startService } from "../../examples/service/start";
import { NO_TFJS_NODE, tfjsNodeEnv } from "../../test/support/tfjs-node";
import { dataSet, type Figures, medianMs, missing, type Row, type Suite } from "../support/suite";

const HUMAN_SERVICE = fileURLToPath(new URL("../service/human.ts", import.meta.url));
const PEOPLE = 24;
const CLIENTS = 8;
const VISITS = 2 * PEOPLE;

async function visit(service: RunningService): Promise<Record<string, number>> {
  const post = async (path: string, file: string): Promise<string | null | undefined> => {
    const { status, name } = await service.post(path, readFileSync(file));
    if (status !== 200) throw new Error(`${path} gave status ${status}.`);
    return name;
  };
  try {
    const { readLondon } = await import("@rrnn/datasets");
    const frontal = (await readLondon(dataSet("london"))).filter(({ yaw }) => yaw === 0).slice(0, 2 * PEOPLE);
    const { neutral = [], smiling = [] } = Object.groupBy(frontal, ({ expression }) => expression);
    // All at once, which also warms up every worker.
    for (let first = 0; first < PEOPLE; first += CLIENTS) {
      await Promise.all(
        neutral.slice(first, first + CLIENTS).map(({ person, file }) => post(`/people/${person}`, file)),
      );
    }
    const ms = await medianMs((run) => post("/check-in", smiling[run % PEOPLE].file), { runs: 15 });

    let [visits, right] = [0, 0];
    const client = async (): Promise<void> => {
      while (visits < VISITS) {
        const { person, file } = smiling[visits++ % PEOPLE];
        if ((await post("/check-in", file)) === person) right++;
      }
    };
    const start = performance.now();
    await Promise.all(Array.from({ length: CLIENTS }, client));
    return { ms, rate: (1000 * VISITS) / (performance.now() - start), right };
  } finally {
    await service.stop();
  }
}

export const suite: Suite = {
  contenders: {
    ours: async (gallery: string) => visit(await startService("--gallery", gallery)),
    human: async () => visit(await startServer(HUMAN_SERVICE)),
  },
  async rows(bench) {
    const env = tfjsNodeEnv();
    const ours = await bench.measure("ours", join(bench.scratch, "people.db"));
    const theirs = env ? await bench.measure("human", undefined, env) : missing(`no ${NO_TFJS_NODE}`);
    const row = (size: string, peer: string, figure: string, unit: string): Row => ({
      feature: "The service's check-in",
      interface: "HTTP",
      size,
      unit,
      ours: ours(figure),
      peer,
      theirs: theirs(figure),
    });
    const named = (text: string, figures: Figures): string =>
      typeof figures("right") === "number" ? `${text}, ${figures("right")} of ${VISITS} named rightly` : text;
    const peer = "Human on tfjs-node behind Fastify";
    return [
      row("portraits of 400 px, one client", peer, "ms", "ms"),
      row(named(`portraits of 400 px, ${CLIENTS} clients`, ours), named(peer, theirs), "rate", "requests/s"),
    ];
  },
};
