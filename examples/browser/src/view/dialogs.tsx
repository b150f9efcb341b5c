import type { VNode } from "preact";
import { closeDialog, giveName, typeName } from "../actions/naming";
import type { Answer, Dialog, Person } from "../state";
import { countOf } from "../wording";
import { Button, Hint, Thumbnail } from "./parts";

const MOST_OFFERS = 6;

function titleOf(dialog: Dialog): string {
  switch (dialog.kind) {
    case "face":
      return "Who is this?";
    case "photos":
      return `Who is in ${dialog.files.length === 1 ? dialog.files[0].name : `these ${countOf(dialog.files.length, "photo")}`}?`;
    case "rename":
      return `Rename ${dialog.name}`;
    case "doubt":
      return dialog.owner === undefined ? `Is this ${dialog.name}?` : `This looks like ${dialog.owner}`;
  }
}

function NameForm({ dialog, people }: { dialog: Exclude<Dialog, { kind: "doubt" }>; people: Person[] }): VNode {
  const { kind, text, error } = dialog;
  const offers = people.filter(
    ({ name }) => kind !== "rename" && name.toLowerCase().includes(text.trim().toLowerCase()),
  );
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    giveName(text);
  };
  return (
    <form onSubmit={onSubmit}>
      <input
        aria-label="Name"
        aria-invalid={error !== undefined}
        placeholder="Name"
        autocomplete="off"
        autocapitalize="words"
        value={text}
        onFocus={({ currentTarget }) => currentTarget.select()}
        onInput={({ currentTarget }) => typeName(currentTarget.value)}
      />
      {error && (
        <p class="error" role="alert">
          {error}
        </p>
      )}
      {kind !== "rename" && people.length > 0 && (
        <div class="offers">
          {offers.slice(0, MOST_OFFERS).map(({ name }) => (
            <Button key={name} class="small name offer" onClick={() => giveName(name)}>
              <bdi>{name}</bdi>
            </Button>
          ))}
        </div>
      )}
      <div class="buttons">
        <Button onClick={closeDialog}>Cancel</Button>
        <button type="submit" class="primary">
          Save
        </button>
      </div>
    </form>
  );
}

function Question({ dialog }: { dialog: Extract<Dialog, { kind: "doubt" }> }): VNode {
  const { name, owner, answers, answer } = dialog;
  const texts: Record<Answer, string> = {
    "leave out": "Leave it out",
    "add to owner": `Add it to ${owner}`,
    "rename owner": `Rename ${owner} to ${name}`,
    "add anyway": `Add it to ${name} anyway`,
  };
  let reason = `It is unlike the other faces of ${name}. If it is somebody else, they would be named ${name} too.`;
  if (owner !== undefined) {
    reason = answers.includes("add anyway")
      ? `If one person is here as both ${owner} and ${name}, they may be named as neither.`
      : `${owner} has this very face. To give it to somebody else, first remove it from ${owner}.`;
  }
  return (
    <>
      <p>{reason}</p>
      <div class="answers">
        {answers.map((each) => (
          <Button key={each} onClick={() => answer(each)}>
            {texts[each]}
          </Button>
        ))}
      </div>
    </>
  );
}

const open = (element: HTMLDialogElement | null): void => element?.showModal();

/** The browser gives the focus to its first control, and keeps it inside. */
export function Modal({ dialog, people }: { dialog: Dialog; people: Person[] }): VNode {
  return (
    <dialog ref={open} aria-labelledby="dialog-title" onCancel={closeDialog}>
      <header class="subject">
        {"crop" in dialog && <Thumbnail {...dialog.crop} />}
        <div>
          <h2 id="dialog-title">{titleOf(dialog)}</h2>
          {dialog.kind === "face" && <Hint face={dialog.face} />}
          {dialog.kind === "doubt" && <small>{dialog.file}</small>}
        </div>
      </header>
      {dialog.kind === "doubt" ? <Question dialog={dialog} /> : <NameForm dialog={dialog} people={people} />}
    </dialog>
  );
}
