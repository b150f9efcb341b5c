import type { VNode } from "preact";
import { train } from "../actions/training";
import type { State } from "../state";
import { Button } from "./parts";

/** The inside of the plot's axes, in the units of its SVG. */
const PLOT = { left: 36, width: 262, bottom: 84, height: 76 };

function Plot({ losses, steps }: NonNullable<State["training"]>): VNode {
  const { left, width, bottom, height } = PLOT;
  const top = Math.max(...losses);
  const points = losses.map((loss, step) => [left + (width * step) / (steps - 1), bottom - (height * loss) / top]);
  return (
    <svg id="plot" viewBox="0 0 300 100" role="img" aria-label="Loss by training step">
      <path d={`M${left} ${bottom - height}V${bottom}h${width}`} />
      <polyline points={points.join(" ")} />
      <text x={left - 5} y={bottom - height + 6}>
        {top.toPrecision(3)}
      </text>
      <text x={left - 5} y={bottom}>
        0
      </text>
      <text x={left + width} y={bottom + 13}>
        step {losses.length} of {steps}, loss {losses.at(-1)?.toPrecision(3)}
      </text>
    </svg>
  );
}

export function Training({ state: { training, people } }: { state: State }): VNode {
  const isRunning = training !== undefined && !training.model;
  return (
    <section id="training" class="card">
      <header>
        <h2>Train an RRNN</h2>
        <Button id="train" isOff={isRunning || people.length < 2} onClick={train}>
          {isRunning ? "Training…" : training ? "Train again" : "Train"}
        </Button>
      </header>
      {training && training.losses.length > 0 && <Plot {...training} />}
      <p class="note">
        {training?.model
          ? "Names in the camera's picture need its agreement, until the people change."
          : "Optional: a recurrent classifier of two or more people, as a second check on names in the camera's picture."}
      </p>
    </section>
  );
}
