// Lets idle workers take a share of the network runs of a photo that has come alone. Each has the same networks, so
// the results are the same wherever they are computed.

import type { Image } from "@rrnn/align-rotate";
import type { Network } from "@rrnn/models/internal";

type Outputs = Awaited<ReturnType<Network["run"]>>;

/** One run of a network, as plain data. */
export interface NetworkRun {
  network: string;
  image: Image;
}

/** Has another worker make the runs. It gives nothing if none can. */
export type Lender = (runs: NetworkRun[]) => Promise<Outputs[] | undefined>;

interface Waiting extends NetworkRun {
  settle(outputs: Outputs | Promise<Outputs>): void;
}

export class Sharing {
  /** How many other workers are thought to be idle. */
  helpers = 0;
  readonly #networks = new Map<string, Network>();
  readonly #waiting: Waiting[] = [];
  /** How many helpers have runs of ours. */
  #lent = 0;
  #isWorking = false;

  constructor(
    private readonly lend: Lender,
    private readonly soon: (work: () => void) => void,
  ) {}

  /** `id` is the same in every worker. */
  readonly share = (id: string, network: Network): Network => {
    this.#networks.set(id, network);
    const run: Network["run"] = (image) =>
      new Promise((settle) => {
        this.#waiting.push({ network: id, image, settle });
        this.#work();
      });
    return { ...network, run: (image) => (this.helpers > 0 ? run(image) : network.run(image)) };
  };

  readonly runHere = ({ network, image }: NetworkRun): Promise<Outputs> =>
    (this.#networks.get(network) as Network).run(image);

  /** Makes one run at a time. Each turn of the event loop between them lets more runs gather, and answers come in. */
  async #work(): Promise<void> {
    if (this.#isWorking) return;
    this.#isWorking = true;
    const turn = (): Promise<void> => new Promise(this.soon);
    for (await turn(); this.#waiting.length > 0; await turn()) {
      const own = this.#waiting.shift() as Waiting;
      for (let idle = this.helpers - this.#lent; idle > 0 && this.#waiting.length > 0; idle--) {
        this.#lendOut(this.#waiting.splice(-Math.ceil(this.#waiting.length / (idle + 1))));
      }
      // A run blocks this thread, so the messages must leave first.
      if (this.#lent > 0) await turn();
      const outputs = this.runHere(own);
      own.settle(outputs);
      await outputs.catch(() => {});
    }
    this.#isWorking = false;
  }

  async #lendOut(runs: Waiting[]): Promise<void> {
    this.#lent++;
    const results = await this.lend(runs.map(({ network, image }) => ({ network, image }))).catch(() => undefined);
    this.#lent--;
    if (!results) this.helpers = 0;
    for (const [at, run] of runs.entries()) run.settle(results?.[at] ?? this.runHere(run));
  }
}
