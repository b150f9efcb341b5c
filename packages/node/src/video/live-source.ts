// What ffmpeg is told about a camera or a stream, and what errors may call it.

import { resolve } from "node:path";
import { RrnnError } from "@rrnn/core/errors";
import { checkOptions, is } from "@rrnn/core/internal";
import { FORMATS } from "./ffmpeg";

/**
 * A camera of this machine by its number or name, or a network stream by its URL. A camera is a number from 0, a
 * device's path on Linux, or a name on macOS. On Windows it must be the DirectShow name. A URL is `rtsp`, `rtsps`,
 * `rtmp`, `rtmps`, `http` or `https`, which covers Motion JPEG and HLS, and may have `name:password@`. Errors name a
 * stream by its host alone.
 */
export type LiveSource = { camera: number | string; url?: undefined } | { url: string | URL; camera?: undefined };

export interface LiveInput {
  label: string;
  args: string[];
}

const SCHEMES = ["rtsp", "rtsps", "rtmp", "rtmps", "http", "https"];
/** Without `file`, so that no playlist leads to this machine's disk. */
const PROTOCOLS = "http,https,httpproxy,rtmp,rtmps,rtp,srtp,tcp,tls,udp,crypto";
const STREAM_FORMATS = `${FORMATS},rtsp,hls,live_flv,mpjpeg,mjpeg,h264,hevc,aac`;

const refuse = (message: string): RrnnError => new RrnnError("INVALID_ARGUMENT", message);

function cameraInput(camera: number | string): LiveInput {
  const isNumber = /^\d+$/.test(String(camera));
  if (!isNumber && (typeof camera !== "string" || !/^[^\0]+$/.test(camera) || camera.includes("://"))) {
    throw refuse("A camera is a number from 0, or a device's name. Name a stream's URL as a stream.");
  }
  const label = `The camera ${camera}`;
  if (process.platform === "darwin") {
    // ffmpeg asks for 29.97 frames a second, which Apple's cameras refuse.
    return { label, args: ["-f", "avfoundation", "-framerate", "30", "-i", `${camera}:none`] };
  }
  if (process.platform === "win32") {
    if (!isNumber) return { label, args: ["-f", "dshow", "-i", `video=${camera}`] };
    throw refuse("On Windows a camera has a name. List them with: ffmpeg -f dshow -list_devices true -i dummy");
  }
  return { label, args: ["-f", "v4l2", "-i", isNumber ? `/dev/video${camera}` : resolve(String(camera))] };
}

function streamInput(text: string): LiveInput {
  // The parser's own error would quote the text.
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const scheme = url?.protocol.slice(0, -1) ?? "";
  if (!url?.host || !SCHEMES.includes(scheme)) {
    const advice = 'In a password, write "/", "?" and "#" as %2F, %3F and %23.';
    throw refuse(`A stream is a URL that starts with one of ${SCHEMES.join(", ")}, and "://". ${advice}`);
  }
  // Paths and queries hold keys too. An "@" in one may end a password, and the "host" is then its start.
  const isHostSure = !`${url.pathname}${url.search}${url.hash}`.includes("@");
  return {
    label: isHostSure ? `The stream at ${url.host}` : "The stream",
    args: [
      ...["-protocol_whitelist", PROTOCOLS, "-format_whitelist", STREAM_FORMATS, "-fpsprobesize", "0"],
      // Over UDP, a busy reader loses packets, and the picture smears.
      ...(scheme.startsWith("rtsp") ? ["-rtsp_flags", "prefer_tcp"] : []),
      ...(scheme === "https" || scheme === "rtmps" ? ["-tls_verify", "1"] : []),
      ...["-i", url.href],
    ],
  };
}

export function liveInput(source: LiveSource): LiveInput {
  const { camera, url } = source ?? {};
  if ((camera === undefined) === (url === undefined)) throw refuse("A live source is { camera } or { url }.");
  checkOptions("A live source", source, { camera: is.anything, url: is.anything });
  return camera === undefined ? streamInput(String(url)) : cameraInput(camera);
}
