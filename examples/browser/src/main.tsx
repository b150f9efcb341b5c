import { render } from "preact";
import { keepLooking } from "./actions/looking";
import { openStorage } from "./actions/people";
import { chooseBackend } from "./actions/recognizer";
import { dropTrainingWhenStale } from "./actions/training";
import { state, whenChanged } from "./state";
import { App } from "./view/app";
import { keepingFocus } from "./view/focus";
import { acceptDrops, ignoreStrayRepeats } from "./view/input";

whenChanged(
  (now) => [now],
  () => keepingFocus(() => render(<App state={state} />, document.body)),
);
dropTrainingWhenStale();
keepLooking();
acceptDrops();
ignoreStrayRepeats();

chooseBackend();
openStorage();
