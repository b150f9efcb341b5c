// Input that concerns the whole page.

import { pickPhotos } from "../actions/naming";
import { openPhoto } from "../actions/source";
import { type State, state, update } from "../state";

/** The first click or key press may change the page. Its repeat must not work whatever has then come into its place. */
export function ignoreStrayRepeats(): void {
  const controlOf = ({ target }: Event): Element | null => (target as Element).closest("button, input, select");
  let first: Element | null = null;
  const onMouse = (event: MouseEvent): void => {
    if (event.detail < 2) first = controlOf(event);
    else if (first?.matches("button") && controlOf(event) !== first) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  addEventListener("mousedown", onMouse, true);
  addEventListener("click", onMouse, true);
  addEventListener("keydown", (event) => {
    first = null;
    if (event.repeat && event.key === "Enter") event.preventDefault();
  });
}

/** Photos that are dropped on the people are enrolled. Anywhere else, the first is opened. */
export function acceptDrops(): void {
  const zoneOf = ({ target }: Event): State["dropZone"] =>
    (target as Element).closest?.("#people") ? "people" : "picture";
  const highlight = (dropZone?: State["dropZone"]): void => {
    if (dropZone !== state.dropZone) update({ dropZone });
  };
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    highlight(zoneOf(event));
  });
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget ?? highlight());
  addEventListener("drop", (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    highlight();
    if (files.length === 0) return;
    event.preventDefault();
    if (zoneOf(event) === "people") pickPhotos(files);
    else if (!state.dialog) openPhoto(files[0]);
  });
}
