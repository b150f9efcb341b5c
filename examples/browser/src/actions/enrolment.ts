// Stores faces under a name. One that may be somebody else's is stored only if the visitor says so.

import { type Box, isRrnnError } from "@rrnn/browser";
import { type Answer, type Portrait, type Source, state, until, update } from "../state";
import { adviceOn, countOf } from "../wording";
import { changeGallery, rename, storageReady } from "./people";
import { withRecognizer } from "./recognizer";
import { stillOf } from "./source";
import { type Finding, tryEnrolling } from "./trial";

/** After a face from the camera, these more are taken. */
const VIEWS = { count: 4, everyMs: 400 };
const MOST_REFUSALS_SHOWN = 3;

const isKnown = (name: string): boolean => state.people.some((person) => person.name === name);
const isDoubtful = ({ unusual, belongsTo }: Finding): boolean => unusual || belongsTo !== undefined;

/** Shows the progress, with a button that stops it and keeps the findings of the batches that are done. */
async function examine(
  name: string,
  batches: Iterable<Portrait[]> | AsyncIterable<Portrait[]>,
  { text, total }: { text: string; total: number },
): Promise<Finding[]> {
  const stopping = new AbortController();
  let done = 0;
  const show = (): void => update({ progress: { text, done, total, stop: () => stopping.abort() } });
  const onProgress = (): void => {
    done++;
    show();
  };
  show();
  const { store } = await storageReady();
  const findings: Finding[] = [];
  try {
    for await (const batch of batches) {
      const options = { signal: stopping.signal, onProgress };
      findings.push(...(await withRecognizer((recognizer) => tryEnrolling(recognizer, store, name, batch, options))));
      if (stopping.signal.aborted) break;
    }
  } catch (error) {
    if (!isRrnnError(error, "ABORTED")) throw error;
  }
  update({ progress: undefined });
  return findings;
}

async function ask(name: string, findings: Finding[], mayRename: boolean): Promise<Answer> {
  const { portrait, box, file, belongsTo: owner } = findings[0];
  const answers: Answer[] = ["leave out"];
  if (owner !== undefined && !findings.every(({ isOwned }) => isOwned)) answers.push("add to owner");
  if (owner !== undefined && mayRename) answers.push("rename owner");
  // One face under two names would be named as neither.
  if (!findings.some(({ isOwned }) => isOwned)) answers.push("add anyway");

  const picture = await createImageBitmap("photo" in portrait ? portrait.photo : portrait);
  const { promise, resolve } = Promise.withResolvers<Answer>();
  const crop = { picture, box: box as Box };
  update({ dialog: { kind: "doubt", name, owner, answers, crop, file, answer: resolve } });
  const answer = await promise;
  update({ dialog: undefined });
  picture.close();
  return answer;
}

/** Who gets each face. A face that is left out is not in it. */
async function settle(typed: string, findings: Finding[]): Promise<Map<Finding, string>> {
  const usable = findings.filter(({ data }) => data);
  // The photos that agree on who a new person is stand or fall together. Any other doubt is asked about alone.
  const isNew = !isKnown(typed);
  const together = usable.filter((finding) => (isNew ? !finding.unusual : !isDoubtful(finding)));
  together.sort((a, b) => Number(isDoubtful(b)) - Number(isDoubtful(a)));
  const alone = usable.filter((finding) => !together.includes(finding)).map((finding) => [finding]);

  const names = new Map<Finding, string>();
  let name = typed;
  for (const group of [together, ...alone].filter(({ length }) => length > 0)) {
    const owner = group[0].belongsTo as string;
    const answer = isDoubtful(group[0]) ? await ask(name, group, group === together) : "add anyway";
    if (answer === "leave out") continue;
    if (answer === "rename owner") await rename(owner, name);
    if (answer === "add to owner" && group === together) name = owner;
    for (const finding of group) names.set(finding, answer === "add to owner" ? owner : name);
  }
  return names;
}

/** Returns the name of each face that was new. */
async function store(names: Map<Finding, string>): Promise<string[]> {
  const faces = Array.from(names, ([{ data }, name]) => ({ name, data: data as Uint8Array }));
  if (faces.length === 0) return [];
  const model = await withRecognizer(async ({ engine }) => engine.model);
  const additions = await changeGallery((storage) => storage.store.add(model, faces));
  update({ removed: [] });
  return faces.filter((_, at) => additions[at].added).map(({ name }) => name);
}

/** Each is one picture of whoever the camera then names so, or none. */
async function* viewsOf(name: string, camera: Source & { kind: "camera" }): AsyncGenerator<Portrait[]> {
  for (let taken = 0; taken < VIEWS.count; taken++) {
    await new Promise((resume) => setTimeout(resume, VIEWS.everyMs));
    const before = state.faces;
    await until(({ faces, source, recognizer }) => faces !== before || source !== camera || !recognizer);
    if (state.source !== camera) return;
    const face = state.faces?.find((seen) => seen.name === name);
    if (face) yield [{ photo: stillOf(camera.element), box: face.box }];
  }
}

function summaryOf(name: string, findings: Finding[], names: Map<Finding, string>, added: string[]): string {
  const leftOut = findings.filter((finding) => finding.data && !names.has(finding)).length;
  const repeated = findings.filter(({ status }) => status === "duplicate").length + names.size - added.length;
  const refusals = findings.flatMap(({ error }) => (error ? adviceOn(error) : []));
  const unshown = refusals.length - MOST_REFUSALS_SHOWN;
  const outcome = [
    ...Array.from(Map.groupBy(added, String), ([whom, { length }]) => `Added ${countOf(length, "face")} to ${whom}.`),
    added.length === 0 && "Nothing was added.",
    repeated > 0 && `${name} already has ${findings.length === 1 ? "this picture" : `${repeated} of these pictures`}.`,
    leftOut > 0 && `Left out ${countOf(leftOut, "face")}.`,
  ];
  return [
    outcome.filter(Boolean).join(" "),
    ...refusals.slice(0, MOST_REFUSALS_SHOWN),
    ...(unshown > 0 ? [`${unshown} more could not be used.`] : []),
  ].join("\n");
}

/** With `camera`, more views of the person follow. */
export async function enrol(name: string, portraits: Portrait[], camera?: Source & { kind: "camera" }): Promise<void> {
  // Each is compared with a known person's stored faces alone, so that a stranger's photos cannot vouch for each other.
  const batches = isKnown(name) ? portraits.map((portrait) => [portrait]) : [portraits];
  const findings = await examine(name, batches, { text: `Adding ${name}…`, total: portraits.length });
  const names = await settle(name, findings);
  const added = await store(names);

  if (camera && added.length > 0 && !findings.some(isDoubtful)) {
    const text = "Turn your head a little, for a few more pictures…";
    const views = await examine(name, viewsOf(name, camera), { text, total: VIEWS.count });
    const sure = views.filter((view) => view.data && !isDoubtful(view));
    added.push(...(await store(new Map(sure.map((view) => [view, name])))));
  }

  // Its own message stands if a new name was all that came of it.
  if (added.length === 0 && names.size === findings.length && state.message && !state.message.isError) return;
  const text = summaryOf(names.values().next().value ?? name, findings, names, added);
  update({ message: { text, isError: findings.some(({ error }) => error) } });
}
