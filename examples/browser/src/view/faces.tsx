// The row under the picture: each face with its name and quality, or why there is none.

import type { VNode } from "preact";
import { pickFace } from "../actions/naming";
import { chooseBackend } from "../actions/recognizer";
import type { State } from "../state";
import { labelOf } from "../wording";
import { Button, Hint, Thumbnail } from "./parts";
import { keyOf, lookOf } from "./stage";

function absenceOf({ recognizer, source, faces }: State): string | undefined {
  if (!recognizer) return "Loading the face models…";
  if (!source) return "Faces that are found appear here.";
  if (!faces) return "Looking for faces…";
  if (faces.length > 0) return undefined;
  if (source.kind === "camera") return "No face in view. Face the camera, in good light.";
  return "No face was found in this photo. Try a closer, sharper or brighter one.";
}

export function Faces({ state }: { state: State }): VNode {
  const { source, faces = [], loadFailure, isBusy } = state;
  const absence = loadFailure ?? absenceOf(state);
  if (absence || !source) {
    return (
      <div id="faces" class={loadFailure ? "absent error" : "absent"}>
        <p role="status">{absence}</p>
        {loadFailure && (
          <Button class="small" onClick={() => chooseBackend()}>
            Try again
          </Button>
        )}
      </div>
    );
  }
  // In the picture's order, which is mirrored for the camera.
  const ordered = faces.toSorted((a, b) => (a.box.x - b.box.x) * (source.kind === "camera" ? -1 : 1));
  return (
    <div id="faces">
      {ordered.map((face) => (
        <Button key={keyOf(face)} class={`chip ${lookOf(face)}`} isOff={isBusy} onClick={() => pickFace(face)}>
          <Thumbnail picture={source.element} box={face.box} />
          <bdi class="name">{labelOf(face)}</bdi>
          <Hint face={face} />
        </Button>
      ))}
    </div>
  );
}
