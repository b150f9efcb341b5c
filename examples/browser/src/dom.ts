import { messageOf } from "@rrnn/core/errors";

export function element<Kind extends Element = HTMLElement>(id: string): Kind {
  return document.querySelector(`#${id}`) as Kind;
}

/** Names go in as text, never as HTML. */
export function make(tag: string, text = ""): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent: text });
}

export function say(text: string, kind: "" | "error" = ""): void {
  Object.assign(element("status"), { textContent: text, className: kind });
}

/** Starts `work`, and shows its failure. */
export function attempt(work: () => Promise<unknown>): void {
  work().catch((error: unknown) => say(messageOf(error), "error"));
}

export function onClick(target: HTMLElement, work: () => Promise<unknown>): void {
  target.addEventListener("click", () => attempt(work));
}

/** Files that are picked with `picker`, or dropped on `zone`. */
export function onFiles(picker: HTMLInputElement, zone: HTMLElement, work: (files: File[]) => Promise<unknown>): void {
  const take = (list?: FileList | null): void => {
    const files = [...(list ?? [])];
    if (files.length > 0) attempt(() => work(files));
  };
  picker.addEventListener("change", () => {
    take(picker.files);
    picker.value = "";
  });
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    take(event.dataTransfer?.files);
  });
}
