// Shares calls among runners, which start as the backlog grows. One that dies fails only the calls that it had.

import { throwIfAborted } from "@rrnn/core/errors";
import { onAbort } from "./abort";
import type { PipelineCall } from "./host";
import type { Cores, Service } from "./service";
import type { Lender } from "./sharing";

/** A worker, or the calling thread. */
export interface Runner {
  service: Service;
  setBusy?(isBusy: boolean): void;
  stop(): unknown;
}

export interface SchedulerOptions {
  size: number;
  /** The cores for a call when nothing else is waiting, and for each of several. */
  threads: { solo: number; shared: number };
  /** The most other runners that share the network runs of a call when nothing else is waiting. */
  helpers: number;
  /** After `onLost`, the runner rejects its calls. It asks for help with `lend`. */
  spawn(onLost: () => void, lend: Lender): Runner;
  /** Runs `work` in a later turn of the event loop. */
  soon(work: () => void): void;
}

interface Member extends Runner {
  running: Set<Promise<unknown>>;
  /** The held images that it was sent. */
  held: Set<number | undefined>;
  /** While it loads for `fill`, it takes no call. */
  isLoading?: boolean;
}

interface Task {
  call: PipelineCall;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** While one of a runner's photos is read and decoded, it computes on the other. */
const TASKS_EACH = 2;
/** The long calls. The others finish work that has begun, take no signal, and so must not wait behind a backlog. */
const SEARCHES = ["detect", "describe", "crop"];

const isIdle = ({ running }: Member): boolean => running.size === 0;

export class Scheduler {
  readonly #ahead = new Set<Task>();
  readonly #searches = new Set<Task>();
  #members: Member[] = [];
  #scheduled = false;
  /** Milliseconds: how long the first runner took to answer at all, and how long lone photos have taken since. */
  #starting?: number;
  #unaided = 0;

  constructor(private readonly options: SchedulerOptions) {}

  dispatch(call: PipelineCall, signal?: AbortSignal): Promise<unknown> {
    const queue = SEARCHES.includes(call.method) ? this.#searches : this.#ahead;
    let forget: (() => void) | undefined;
    return new Promise((resolve, reject) => {
      throwIfAborted(signal);
      const task = { call, resolve, reject };
      // If the call has begun, its runner finishes it unheard.
      forget = onAbort(signal, (error) => {
        queue.delete(task);
        reject(error);
      });
      queue.add(task);
      this.#schedule();
    }).finally(() => forget?.());
  }

  /** Starts runners up to `count`. The others do the work while one loads, and for good if it cannot. */
  fill(count = this.options.size): void {
    const { options } = this;
    while (this.#members.length < Math.min(count, options.size)) {
      const member = this.#spawn();
      member.isLoading = true;
      this.#run(member, { method: "info", args: [] }, { threads: options.threads.shared, helpers: 0 }).then(
        () => (member.isLoading = false),
        () => {
          this.#members = this.#members.filter((other) => other !== member);
          options.size = Math.max(1, options.size - 1);
          member.stop();
        },
      );
    }
  }

  release(held: number): void {
    const member = this.#members.find((each) => each.held.delete(held));
    // A runner that dies meanwhile has nothing left to free.
    Promise.resolve(member?.service.release(held)).catch(() => {});
  }

  /** Waits for the work of aborted calls too, as stopping a worker inside ONNX Runtime would end the process. */
  async dispose(): Promise<void> {
    await Promise.allSettled(this.#members.flatMap(({ running }) => [...running]));
    await Promise.all(this.#members.splice(0).map((member) => member.stop()));
  }

  // Waiting a turn lets a batch queue up, so that its first photo is not taken for a lone one.
  #schedule(): void {
    if (this.#scheduled || this.#ahead.size + this.#searches.size === 0) return;
    this.#scheduled = true;
    this.options.soon(() => {
      this.#scheduled = false;
      this.#assign();
    });
  }

  #assign(): void {
    const { size, threads, helpers } = this.options;
    const waiting = (): number => this.#ahead.size + this.#searches.size;
    // Two photos are done sooner in turn than by starting a second worker.
    const few = waiting() <= (this.#members.length > 1 ? 1 : 2);
    const isLone = few && this.#members.every((member) => isIdle(member) || member.isLoading);
    const solo = isLone && threads.solo > threads.shared;
    while (waiting() > 0) {
      const queue = this.#ahead.size > 0 ? this.#ahead : this.#searches;
      const [task] = queue;
      const members = this.#members;
      const mayGrow = members.length < Math.min(size, waiting());
      // The last few calls wait for whichever runner is free first.
      const mayDouble = !solo && waiting() >= members.length;
      const member =
        members.find(({ held }) => held.has(task.call.held)) ??
        members.find(isIdle) ??
        members.find(({ running, isLoading }) => !isLoading && !mayGrow && mayDouble && running.size < TASKS_EACH);
      if (!member && !mayGrow) return;
      queue.delete(task);
      const isAided = isLone && waiting() === 0 && helpers > 0;
      const idle = members.filter((other) => other !== member && isIdle(other)).length;
      const cores = { threads: solo ? threads.solo : threads.shared, helpers: isAided ? Math.min(helpers, idle) : 0 };
      const [begun, counts] = [performance.now(), isAided && queue === this.#searches];
      const time = (): void => {
        this.#starting ??= performance.now() - begun;
        if (counts) this.#unaided += performance.now() - begun;
      };
      this.#run(member, task.call, cores).finally(time).then(task.resolve, task.reject);
      // A program that ends soon would only wait for helpers to start, so they must first have been worth it twice over.
      if (counts && this.#unaided > 2 * (this.#starting ?? 0)) this.fill(1 + helpers);
    }
  }

  async #run(chosen: Member | undefined, call: PipelineCall, cores: Cores): Promise<unknown> {
    const member = chosen ?? this.#spawn();
    const args = member.held.has(call.held) ? [null, ...call.args.slice(1)] : call.args;
    if (call.held !== undefined) member.held.add(call.held);
    return this.#track(member, member.service.run({ ...call, args }, cores));
  }

  #track<Result>(member: Member, work: Promise<Result>): Promise<Result> {
    member.running.add(work);
    member.setBusy?.(true);
    return work.finally(() => {
      member.running.delete(work);
      member.setBusy?.(!isIdle(member));
      this.#schedule();
    });
  }

  #spawn(): Member {
    const onLost = (): void => {
      this.#members = this.#members.filter((other) => other !== member);
    };
    const lend: Lender = async (runs) => {
      const helper = this.#members.find(isIdle);
      return helper && this.#track(helper, helper.service.help(runs));
    };
    const member: Member = { ...this.options.spawn(onLost, lend), running: new Set(), held: new Set() };
    this.#members.push(member);
    return member;
  }
}
