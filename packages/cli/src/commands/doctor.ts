import { execFile } from "node:child_process";
import { availableParallelism } from "node:os";
import { promisify } from "node:util";
import { messageOf, throwIfAborted } from "@rrnn/core/errors";
import type { Command } from "commander";
import { version } from "../../package.json";
import { action } from "../frame/action";
import { openEngine } from "../frame/open";
import { type RecognizerFlags, withRecognizerOptions } from "../frame/options";
import type { Run } from "../frame/run";

interface Check {
  name: string;
  /** `failed` means that photos cannot be recognised, and `absent` that only this part is missing. */
  status: "ok" | "absent" | "failed";
  detail: string;
}

const GREY_PGM = "P2 1 1 255 128\n";
const GREY_GIF = "R0lGODlhAQABAIAAAICAgAAAACwAAAAAAQABAAACAkQBADs=";

async function check(name: string, onError: Check["status"], probe: () => Promise<string>): Promise<Check> {
  try {
    return { name, status: "ok", detail: await probe() };
  } catch (error) {
    return { name, status: onError, detail: messageOf(error).split("\n")[0] };
  }
}

async function probeFfmpeg(): Promise<string> {
  const { stdout } = await promisify(execFile)("ffmpeg", ["-version"]).catch(() => {
    throw new Error("ffmpeg is not on the PATH. Photos do not need it.");
  });
  return stdout.split(" Copyright")[0];
}

/** Each check does the real thing at the smallest size. */
async function* runChecks(run: Run, flags: RecognizerFlags): AsyncGenerator<Check> {
  const { decodePhoto, listBackends } = await import("@rrnn/node");
  const system = `Node ${process.version}, ${process.platform} ${process.arch}, ${availableParallelism()} cores`;
  yield { name: "rrnn", status: "ok", detail: `${version} on ${system}` };

  const backends = await listBackends();
  const chosen = flags.backend ?? backends.find(({ available }) => available)?.name;
  for (const { name, available, reason = "" } of backends) {
    const detail = name === chosen ? "in use" : "available with --backend";
    yield { name: `backend ${name}`, status: available ? "ok" : "absent", detail: available ? detail : reason };
  }
  yield check("models", "failed", async () => {
    const engine = await openEngine(run, flags);
    await engine.detect({ width: 32, height: 32, data: new Uint8Array(32 * 32 * 3) }, { signal: run.signal });
    const { id, head, dimensions } = engine.model;
    return `${id}, matching on ${head?.dimensions ?? dimensions} dimensions`;
  });
  yield check("photos", "failed", async () => {
    await decodePhoto(Buffer.from(GREY_GIF, "base64"));
    return "JPEG, PNG, WebP, AVIF, TIFF and GIF, by sharp";
  });
  yield check("more photos", "absent", async () => {
    await decodePhoto(Buffer.from(GREY_PGM));
    return "HEIC, BMP and PGM, by ImageMagick";
  });
  yield check("video", "absent", probeFfmpeg);
}

async function doctor(run: Run, flags: RecognizerFlags): Promise<void> {
  const checks: Check[] = [];
  for await (const result of runChecks(run, flags)) {
    throwIfAborted(run.signal);
    checks.push(result);
  }
  run.failed = checks.some(({ status }) => status === "failed");
  run.record({ ok: !run.failed, checks });
  run.table(
    ["Check", "Status", "Detail"],
    checks.map(({ name, status, detail }) => [name, status, detail]),
  );
}

export function registerDoctorCommand(program: Command): void {
  const command = program.command("doctor").description("check the installation, and say what is missing");
  withRecognizerOptions(command).action(action(doctor));
}
