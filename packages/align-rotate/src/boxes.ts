import type { Box, Detection, Point } from "./types";
import { mapLandmarks } from "./view";

export function centreOf({ x, y, width, height }: Box): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

export function boxAround(centre: Point, width: number, height = width): Box {
  return { x: centre.x - width / 2, y: centre.y - height / 2, width, height };
}

export function overlapArea(a: Box, b: Box): number {
  const width = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
  const height = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  return Math.max(width, 0) * Math.max(height, 0);
}

/** Intersection over union. */
export function overlapOf(a: Box, b: Box): number {
  const shared = overlapArea(a, b);
  return shared / (a.width * a.height + b.width * b.height - shared);
}

/** The same face in a copy of the photo that is `factor` times as large. */
export function scaleFace<Found extends Detection>(face: Found, factor: number): Found {
  const scale = ({ x, y }: Point): Point => ({ x: x * factor, y: y * factor });
  const box = { ...scale(face.box), width: face.box.width * factor, height: face.box.height * factor };
  return { ...face, box, landmarks: mapLandmarks(face.landmarks, scale) };
}

/** The same face with its box cut to the photo, so that it can be cropped. Landmarks may still lie outside. */
export function cutToFrame<Found extends Detection>(face: Found, frame: { width: number; height: number }): Found {
  const within = (value: number, limit: number): number => Math.min(Math.max(value, 0), limit);
  const [x, y] = [within(face.box.x, frame.width), within(face.box.y, frame.height)];
  const right = within(face.box.x + face.box.width, frame.width);
  const bottom = within(face.box.y + face.box.height, frame.height);
  return { ...face, box: { x, y, width: right - x, height: bottom - y } };
}
