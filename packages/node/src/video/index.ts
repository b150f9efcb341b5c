export { annotateVideo } from "./annotate";
export { type Ffmpeg, findFfmpeg } from "./ffmpeg";
export { openVideoModel } from "./model";
export { MAX_VIDEO_PIXELS, readVideo } from "./read";
