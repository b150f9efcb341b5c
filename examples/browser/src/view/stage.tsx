// The picture, with a box and a name on each face.

import type { Box } from "@rrnn/browser";
import type { VNode } from "preact";
import { pickFace } from "../actions/naming";
import { sizeOf } from "../actions/source";
import { type SeenFace, type Source, type State, update } from "../state";
import { labelOf } from "../wording";
import { placeLabels } from "./labels";

const LABEL_FONT = "600 13px/20px system-ui, sans-serif";
const LABEL_PADDING = 14;

const ruler = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
ruler.font = LABEL_FONT;

const sizes = new ResizeObserver(([{ contentRect }]) => {
  update({ stage: { width: contentRect.width, height: contentRect.height } });
});
const measure = (stage: HTMLElement | null): void => (stage ? sizes.observe(stage) : sizes.disconnect());

const placeOf = ({ x, y, width, height }: Box): Record<string, string> => ({
  left: `${x}px`,
  top: `${y}px`,
  width: `${width}px`,
  height: `${height}px`,
});

export const keyOf = ({ track, box }: SeenFace): string => String(track ?? `${box.x},${box.y}`);

export const lookOf = ({ name }: SeenFace): string => (name === null ? "" : "known");

function Picture({ source, faces = [], stage }: State & { source: Source }): VNode {
  const size = sizeOf(source);
  const scale = Math.min(stage.width / size.width, stage.height / size.height) || 0;
  const frame = { width: scale * size.width, height: scale * size.height };
  const boxes = faces.map(({ box }) => ({
    // People expect a camera to show them as a mirror does.
    x: scale * (source.kind === "camera" ? size.width - box.x - box.width : box.x),
    y: scale * box.y,
    width: scale * box.width,
    height: scale * box.height,
  }));
  const widths = faces.map((face) => ruler.measureText(labelOf(face)).width + LABEL_PADDING);
  const labels = placeLabels(boxes, widths, frame);
  const hold = (holder: HTMLElement | null): void => {
    if (holder?.firstChild !== source.element) holder?.replaceChildren(source.element);
  };
  return (
    <div id="frame" style={{ width: `${frame.width}px`, height: `${frame.height}px` }}>
      <div class="picture" ref={hold} />
      {faces.map((face, at) => (
        // The keyboard has the same faces in the row below.
        <button
          key={keyOf(face)}
          type="button"
          class={`face ${lookOf(face)}`}
          tabIndex={-1}
          aria-label={labelOf(face)}
          onClick={() => pickFace(face)}
        >
          <span class="box" style={placeOf(boxes[at])} />
          {labels[at] && (
            <bdi class="label" style={{ ...placeOf(labels[at]), font: LABEL_FONT }}>
              {labelOf(face)}
            </bdi>
          )}
        </button>
      ))}
    </div>
  );
}

export function Stage({ state }: { state: State }): VNode {
  const { source, dropZone } = state;
  return (
    <div id="stage" ref={measure} class={dropZone === "picture" ? "over" : ""}>
      {source ? (
        <Picture {...state} source={source} />
      ) : (
        <ol class="steps">
          <li>Start the camera, or open a photo.</li>
          <li>Choose a face, and give it a name.</li>
          <li>See that person named in other pictures.</li>
        </ol>
      )}
    </div>
  );
}
