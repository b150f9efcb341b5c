// An album's commands. examples/album/scale.ts times them on far larger albums, of synthetic faces.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import {
  besideEmbedding,
  cliRow,
  FOLDER,
  HUMAN,
  human,
  layOut,
  middle,
  portraits,
  rrnn,
  warmUp,
} from "../cli/commands";
import { type Figure, type Figures, rate, type Suite } from "../support/suite";

/** The median of three times. Each run must have found something. */
async function timeOf(run: () => Promise<Figures>): Promise<Figure> {
  const runs = [await run(), await run(), await run()];
  if (runs.some((figures) => figures("lines") === 0)) throw new Error("Nothing was found, so the time means nothing.");
  return middle(runs.map((figures) => figures("wallMs")));
}

export const suite: Suite = {
  contenders: {},
  async *rows(bench) {
    const [folder, size] = [await layOut(bench, FOLDER), portraits(FOLDER)];
    const album = (...args: string[]): Promise<Figures> =>
      rrnn(bench, "album", ...args, "--album", join(bench.scratch, "album.db"));
    await warmUp(bench);
    const scan = await album("scan", folder);
    yield besideEmbedding(bench, "`album scan`", size, rate(FOLDER, scan));
    const anew = ["Looking at every photo again", scan("wallMs")] as const;
    yield cliRow("`album scan`, nothing changed", size, "ms", await timeOf(() => album("scan")), ...anew);

    const [photo] = readdirSync(folder)
      .map((name) => readdirSync(join(folder, name)).map((file) => join(folder, name, file)))
      .reduce((most, photos) => (photos.length > most.length ? photos : most));
    await album("name", `${(await album("people"))("person")}`, "Ada");
    yield cliRow("`album find NAME`", size, "ms", await timeOf(() => album("find", "Ada")), ...anew);
    const [ours, theirs] = [
      await timeOf(() => album("find", "--like", photo)),
      await timeOf(() => human(bench, photo)),
    ];
    yield cliRow("`album find --like`", size, "ms", ours, `${HUMAN}, only embedding 1`, theirs);
  },
};
