// Who is enrolled. What is removed leaves a row with Undo, so the rows below stay where they are.

import type { VNode } from "preact";
import { pickPerson, pickPhotos } from "../actions/naming";
import { remove, undoRemoval } from "../actions/people";
import { type Person, type State, update } from "../state";
import { countOf, qualityOf } from "../wording";
import { Button, FileButton } from "./parts";

interface RowProps {
  state: State;
  name: string;
  /** Without one, the row is for the whole person. */
  face?: number;
  /** What a screen reader calls it. */
  title: string;
}

function Removed({ state, name, face, title }: RowProps): VNode {
  return (
    <div class="row removed">
      <span class="name">Removed {face === undefined ? <bdi>{name}</bdi> : "a face"}</span>
      <Button
        class="small"
        aria-label={`Undo removing ${title}`}
        isOff={state.isBusy}
        onClick={() => undoRemoval(name, face)}
      >
        Undo
      </Button>
    </div>
  );
}

function Remove({ state, name, face, title }: RowProps): VNode {
  return (
    <Button class="small remove" aria-label={`Remove ${title}`} isOff={state.isBusy} onClick={() => remove(name, face)}>
      Remove
    </Button>
  );
}

function FaceList({ state, person: { name, faces } }: { state: State; person: Person }): VNode {
  const removed = state.removed.filter((other) => other.name === name).map(({ face }) => face.id);
  const ids = [...new Set([...faces.map(({ face }) => face), ...removed])].sort((a, b) => a - b);
  return (
    <ul class="stored">
      {ids.map((id, at) => {
        const face = faces.find((other) => other.face === id);
        const row = { state, name, face: id, title: `face ${at + 1} of ${name}` };
        return (
          <li key={id}>
            {face ? (
              <div class="row">
                <bdi class="name">{face.source ?? "Camera"}</bdi>
                {face.quality !== undefined && <small>{qualityOf(face.quality)}</small>}
                <Remove {...row} />
              </div>
            ) : (
              <Removed {...row} />
            )}
          </li>
        );
      })}
    </ul>
  );
}

function Entry({ state, person }: { state: State; person: Person }): VNode {
  const { name, faces } = person;
  const isUnfolded = state.unfolded === name;
  return (
    <>
      <div class="row">
        <Button
          class="person"
          aria-expanded={isUnfolded}
          onClick={() => update({ unfolded: isUnfolded ? undefined : name })}
        >
          <bdi class="name">{name}</bdi>
          <small>{countOf(faces.length, "face")}</small>
        </Button>
        <Button class="small" aria-label={`Rename ${name}`} isOff={state.isBusy} onClick={() => pickPerson(name)}>
          Rename
        </Button>
        <Remove state={state} name={name} title={name} />
      </div>
      {isUnfolded && <FaceList state={state} person={person} />}
    </>
  );
}

export function People({ state }: { state: State }): VNode {
  const { people, removed, storage, dropZone, isBusy } = state;
  const names = [...new Set([...people, ...removed].map(({ name }) => name))].sort(new Intl.Collator().compare);
  return (
    <section id="people" class={dropZone === "people" ? "card over" : "card"}>
      <header>
        <h2>People</h2>
        <FileButton id="add-photos" multiple isOff={isBusy} onFiles={pickPhotos}>
          Add from photos
        </FileButton>
      </header>
      {names.length === 0 && (
        <p class="empty">No one yet. Choose a face in the picture, or drop photos of one person here.</p>
      )}
      <ul class="people">
        {names.map((name) => {
          const person = people.find((other) => other.name === name);
          return (
            <li key={name}>
              {person ? <Entry state={state} person={person} /> : <Removed state={state} name={name} title={name} />}
            </li>
          );
        })}
      </ul>
      {storage?.isKept === false ? (
        <p class="note error" role="alert">
          The browser's storage cannot be used, so people are forgotten when this tab closes. To keep them, allow this
          site to keep data, and reload the page.
        </p>
      ) : (
        <p class="note">
          This browser keeps each name, numbers that describe each face, and the name of its file. It keeps no pictures.
        </p>
      )}
    </section>
  );
}
