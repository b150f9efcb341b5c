import { createGallery } from "@rrnn/filter-match";
import { createRecognizer } from "@rrnn/node";
import { expect, it } from "vitest";
import { dataPath, hasData, hasProgram } from "../../../test/support/data";
import { scratchFolder } from "../../../test/support/files";
import { clipOf, composeVideo, ffmpeg } from "../../../test/support/video";

const scratch = scratchFolder();
const minutes = Number(process.env.RRNN_SOAK_MINUTES ?? 0);

// Half an hour of video takes minutes of CPU, so this runs on request: RRNN_SOAK_MINUTES=30.
it.skipIf(minutes === 0 || !hasData("ytc") || !hasProgram("ffmpeg"))(
  "holds its memory flat over a long video",
  { timeout: 3_600_000 },
  async () => {
    const [clips, loop, video] = [dataPath("ytc"), scratch.path("loop.mp4"), scratch.path("long.mp4")];
    const shots = ["tony_blair", "bill_clinton"].map((name) => ({ seconds: 5, people: [[name, 1]] }));
    composeVideo(clips, shots, scratch.path("shots.mp4"));
    ffmpeg("-i", scratch.path("shots.mp4"), "-r", "2", "-t", "10", loop);
    ffmpeg("-stream_loop", `${6 * minutes - 1}`, "-i", loop, "-c", "copy", video);

    const recognizer = await createRecognizer();
    const gallery = createGallery();
    await recognizer.enrollVideo(gallery, "Tony Blair", clipOf(clips, "tony_blair"), { rate: 1 });
    const peaks = [0, 0, 0, 0, 0, 0];
    const onProgress = ({ done }) => {
      const part = Math.min(5, Math.floor(done / (10 * minutes)));
      peaks[part] = Math.max(peaks[part], Math.round(process.memoryUsage.rss() / 1e6));
    };
    const { tracks } = await recognizer.identifyVideo(gallery, video, { onProgress });
    await recognizer.close();
    process.stderr.write(`Peak MB in each sixth of ${minutes} minutes: ${peaks.join(", ")}\n`);
    expect(tracks.filter(({ name }) => name !== null)).toHaveLength(6 * minutes);
    expect(peaks[5]).toBeLessThan(1.1 * Math.max(...peaks.slice(0, 2)));
  },
);
