// The dialogs that ask for a name. The visitor first picks a face, photos or a person, and then names them.

import { normalizeName } from "@rrnn/filter-match/internal";
import { type Dialog, type SeenFace, state, update } from "../state";
import { explain } from "../wording";
import { attemptAlone } from "./attempt";
import { enrol } from "./enrolment";
import { rename } from "./people";
import { stillOf } from "./source";

function open(dialog: Dialog): void {
  if (!state.isBusy && !state.dialog) update({ dialog, message: undefined });
}

/** A live face is taken as it is at the click. */
export function pickFace(face: SeenFace): void {
  const { source } = state;
  if (!source) return;
  const photo = source.kind === "photo" ? source.file : stillOf(source.element);
  const crop = { picture: photo instanceof File ? source.element : photo, box: face.box };
  open({ kind: "face", face, portrait: { photo, box: face.box }, crop, text: face.name ?? "" });
}

export const pickPhotos = (files: File[]): void => open({ kind: "photos", files, text: "" });

export const pickPerson = (name: string): void => open({ kind: "rename", name, text: name });

export function typeName(text: string): void {
  if (state.dialog && state.dialog.kind !== "doubt") update({ dialog: { ...state.dialog, text, error: undefined } });
}

export function closeDialog(): void {
  if (state.dialog?.kind === "doubt") state.dialog.answer("leave out");
  else update({ dialog: undefined });
}

/** To the gallery "ada" and "Ada" are two people, which a visitor seldom means. */
function nameFor(dialog: Dialog, text: string): string {
  if (text.trim() === "") throw new Error("Type a name first.");
  const typed = normalizeName(text);
  const others = state.people.filter(({ name }) => dialog.kind !== "rename" || name !== dialog.name);
  const bearer =
    others.find(({ name }) => name === typed) ?? others.find(({ name }) => name.toLowerCase() === typed.toLowerCase());
  if (bearer && dialog.kind === "rename") throw new Error(`${bearer.name} is here already. Choose another name.`);
  return bearer?.name ?? typed;
}

export function giveName(text: string): void {
  const { dialog, source } = state;
  if (!dialog || dialog.kind === "doubt") return;
  let name: string;
  try {
    name = nameFor(dialog, text);
  } catch (error) {
    update({ dialog: { ...dialog, error: explain(error) } });
    return;
  }
  closeDialog();
  attemptAlone(() => {
    if (dialog.kind === "rename") return rename(dialog.name, name);
    if (dialog.kind === "photos") return enrol(name, dialog.files);
    return enrol(name, [dialog.portrait], source?.kind === "camera" ? source : undefined);
  });
}
