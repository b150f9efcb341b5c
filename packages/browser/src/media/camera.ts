import { messageOf, RrnnError } from "@rrnn/core/errors";
import { checkOptions, is } from "@rrnn/core/internal";
import { requireBrowser } from "../environment";
import { frameReady } from "./waiting";

export interface CameraOptions {
  /** The element that shows it. Default: a new one, outside the page. */
  video?: HTMLVideoElement;
  /** Default: the front camera, at about 640 x 480. */
  constraints?: MediaTrackConstraints;
}

/** A camera that is on. */
export interface Camera {
  /** It is playing. Pass it as a photo, or to `watch`. */
  video: HTMLVideoElement;
  /** Turns the camera off, which ends every `watch` on it. */
  close(): void;
}

const REASONS: Record<string, string> = {
  NotAllowedError: "The user or the browser did not allow the camera. Allow it in the settings for this site.",
  NotFoundError: "This device has no camera.",
  NotReadableError: "The camera did not start. Another program may be using it: close that, and try again.",
  OverconstrainedError: "No camera meets the constraints.",
};

/** Asks the user for the camera, and turns it on. */
export async function openCamera(options: CameraOptions = {}): Promise<Camera> {
  checkOptions("openCamera", options, {
    video: is.objectWith({ play: is.callback }, "a video element"),
    constraints: is.anything,
  });
  requireBrowser("openCamera");
  if (!navigator.mediaDevices) {
    throw new RrnnError("CAMERA_UNAVAILABLE", "Browsers offer the camera only to pages on HTTPS or localhost.");
  }
  const { video = document.createElement("video"), constraints = { facingMode: "user", width: 640, height: 480 } } =
    options;
  let stream: MediaStream | undefined;
  const close = (): void => {
    for (const track of stream?.getTracks() ?? []) track.stop();
    if (video.srcObject === stream) video.srcObject = null;
  };
  try {
    stream = await navigator.mediaDevices.getUserMedia({ video: constraints, audio: false });
    Object.assign(video, { srcObject: stream, muted: true, playsInline: true });
    await Promise.all([video.play(), frameReady(video, "The camera")]);
    return { video, close };
  } catch (cause) {
    close();
    throw new RrnnError("CAMERA_UNAVAILABLE", REASONS[(cause as Error).name] ?? messageOf(cause), { cause });
  }
}
