import type { BackendName } from "@rrnn/browser";
import type { VNode } from "preact";
import { chooseBackend } from "../actions/recognizer";
import { openPhoto, openSample, startCamera, stopCamera } from "../actions/source";
import type { State } from "../state";
import { Modal } from "./dialogs";
import { Faces } from "./faces";
import { Button, FileButton } from "./parts";
import { People } from "./people";
import { Stage } from "./stage";
import { Training } from "./training";

function Heading({ state: { backend, recognizer, isLoading, speed } }: { state: State }): VNode {
  return (
    <header id="top">
      <h1>rrnn</h1>
      <p>Face recognition. No picture leaves your device.</p>
      <span id="speed">{isLoading ? "Loading…" : [recognizer?.backend, speed].filter(Boolean).join(" · ")}</span>
      <select
        id="backend"
        aria-label="Backend"
        value={backend ?? ""}
        onChange={({ currentTarget }) => chooseBackend((currentTarget.value || undefined) as BackendName | undefined)}
      >
        <option value="">Auto backend</option>
        <option value="wasm">WASM SIMD</option>
        <option value="webgl">WebGL</option>
        <option value="webgpu">WebGPU</option>
      </select>
    </header>
  );
}

function Sources({ state: { source, opening } }: { state: State }): VNode {
  const isLive = source?.kind === "camera";
  return (
    <div id="sources">
      <Button
        id="camera"
        class={source ? "" : "primary"}
        isOff={opening === "camera"}
        onClick={isLive ? stopCamera : startCamera}
      >
        {isLive ? "Stop camera" : "Start camera"}
      </Button>
      <FileButton id="open" onFiles={([file]) => openPhoto(file)}>
        Open a photo
      </FileButton>
      <Button id="sample" onClick={openSample}>
        {source?.kind === "photo" && source.isSample ? "Next sample" : "Sample photo"}
      </Button>
    </div>
  );
}

/** What to do next, for when there is nothing to report. */
function guidanceOn({ opening, faces, source, people }: State): string {
  if (opening === "camera") return "Waiting for the camera. Your browser may ask you to allow it.";
  if (faces?.some(({ name }) => name === null)) return "Choose a face to give it a name.";
  if (faces?.length) return "Everyone is named. Try another picture.";
  return source || people.length > 0 ? "" : "No camera? Try a sample photo.";
}

function Status({ state }: { state: State }): VNode {
  const { progress, message } = state;
  const look = progress ? "" : message ? (message.isError ? "error" : "done") : "quiet";
  return (
    <div id="status" class={look}>
      <p role="status">{progress?.text ?? message?.text ?? guidanceOn(state)}</p>
      {progress && (
        <>
          <progress aria-label={progress.text} value={progress.done} max={progress.total} />
          <Button class="small" onClick={progress.stop}>
            Stop
          </Button>
        </>
      )}
    </div>
  );
}

export function App({ state }: { state: State }): VNode {
  return (
    <>
      <Heading state={state} />
      <main>
        <section id="viewer" aria-label="Picture">
          <Sources state={state} />
          <Stage state={state} />
          <Faces state={state} />
          <Status state={state} />
        </section>
        <aside>
          <People state={state} />
          <Training state={state} />
        </aside>
      </main>
      {state.dialog && <Modal dialog={state.dialog} people={state.people} />}
    </>
  );
}
