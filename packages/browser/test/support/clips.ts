import { execFileSync } from "node:child_process";
import { demoPhotos } from "../../../../test/support/data";

/** Swaying views of the photo that the test portraits come from. */
export const SHOTS = {
  middle: "crop=480:360:'930+15*sin(PI*t)':200",
  everyone: "crop=1440:1080:'440+25*sin(PI*t)':0",
};

/** Two seconds of 640 x 480, in the format that `file` ends with. */
export function writeClip(file: string, shot: string): string {
  const input = ["-loop", "1", "-framerate", "10", "-t", "2", "-i", demoPhotos[2]];
  const speed = file.endsWith(".webm") ? ["-c:v", "libvpx", "-deadline", "realtime", "-b:v", "2M"] : [];
  execFileSync("ffmpeg", ["-v", "error", ...input, "-vf", `${shot},scale=640:480,format=yuv420p`, ...speed, file]);
  return file;
}
