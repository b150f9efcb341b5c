// Square windows onto a photo, at any place, angle and scale, and the way back to the photo's coordinates.

import type { Landmarks, Point } from "./types";

export interface View {
  /** In the photo's pixels. */
  centre: Point;
  /** The side of the window, in the photo's pixels. */
  span: number;
  /** Degrees clockwise. A face with this roll is upright in the view. */
  roll: number;
  /** The side of the image that the view is drawn to. */
  size: number;
  /** Flips left and right. */
  mirrored?: boolean;
}

const RADIANS = Math.PI / 180;

export function viewToPhoto({ centre, span, roll, size, mirrored }: View, point: Point): Point {
  const across = (point.x / size - 0.5) * (mirrored ? -span : span);
  const down = (point.y / size - 0.5) * span;
  const [cos, sin] = [Math.cos(roll * RADIANS), Math.sin(roll * RADIANS)];
  return { x: centre.x + cos * across - sin * down, y: centre.y + sin * across + cos * down };
}

export function mapLandmarks(landmarks: Landmarks, move: (point: Point, name: keyof Landmarks) => Point): Landmarks {
  return {
    leftEye: move(landmarks.leftEye, "leftEye"),
    rightEye: move(landmarks.rightEye, "rightEye"),
    nose: move(landmarks.nose, "nose"),
    leftMouth: move(landmarks.leftMouth, "leftMouth"),
    rightMouth: move(landmarks.rightMouth, "rightMouth"),
  };
}

export function pointsOf({ leftEye, rightEye, nose, leftMouth, rightMouth }: Landmarks): Point[] {
  return [leftEye, rightEye, nose, leftMouth, rightMouth];
}

export function meanPoint(...points: Point[]): Point {
  const sum = points.reduce((total, point) => ({ x: total.x + point.x, y: total.y + point.y }));
  return { x: sum.x / points.length, y: sum.y / points.length };
}

export function distanceBetween(from: Point, to: Point): number {
  return Math.hypot(to.x - from.x, to.y - from.y);
}

/** The direction of (x, y) in degrees, clockwise from the x axis as a picture is displayed. */
export function directionOf(x: number, y: number): number {
  return Math.atan2(y, x) / RADIANS;
}

/** The same angle, from -180 to 180. */
export function wrapDegrees(degrees: number): number {
  return degrees - 360 * Math.round(degrees / 360);
}
