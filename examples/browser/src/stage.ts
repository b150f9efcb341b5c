// The picture, with a box and a name on each face.

import type { Box } from "@rrnn/browser";
import { attempt, element, make } from "./dom";

export type Source = HTMLVideoElement | HTMLImageElement;

export const video = element<HTMLVideoElement>("video");
export const photo = element<HTMLImageElement>("photo");

function sizeOf(source: Source): [number, number] {
  return "videoWidth" in source ? [source.videoWidth, source.videoHeight] : [source.naturalWidth, source.naturalHeight];
}

export function showSource(source?: Source): void {
  video.hidden = source !== video;
  photo.hidden = source !== photo;
  element("hint").hidden = source !== undefined;
  element("faces").replaceChildren();
  const [width, height] = source ? sizeOf(source) : [1, 1];
  element("frame").style.setProperty("--ratio", String(width / height));
}

export function showFaces(
  source: Source,
  faces: readonly { box: Box; name: string | null }[],
  onPick: (box: Box) => Promise<void>,
): void {
  const [width, height] = sizeOf(source);
  const layer = element("faces");
  // Buttons are kept from frame to frame, so that a click on a moving face lands.
  while (layer.children.length > faces.length) layer.lastElementChild?.remove();
  faces.forEach(({ box, name }, index) => {
    const button = (layer.children[index] as HTMLElement | undefined) ?? layer.appendChild(make("button"));
    const label = button.firstElementChild ?? button.appendChild(make("span"));
    label.textContent = name ?? "unknown";
    button.className = name === null ? "face" : "face known";
    button.onclick = () => attempt(() => onPick(box));
    Object.assign(button.style, {
      left: `${(100 * box.x) / width}%`,
      top: `${(100 * box.y) / height}%`,
      width: `${(100 * box.width) / width}%`,
      height: `${(100 * box.height) / height}%`,
    });
  });
}
