import { createGallery } from "@rrnn/filter-match";

const model = { id: "waves", dimensions: 64 };
const wave = (rate, phase) => Array.from({ length: model.dimensions }, (_, at) => Math.sin(rate * at * at + phase));
const people = Array.from({ length: 50 }, (_, at) => ({ name: `person ${at}`, vector: wave(at + 1, 0) }));

const gallery = createGallery();
await gallery.add(model, people);
const names = [];
for (const method of ["full", "filter"]) {
  const [[nearest]] = await gallery.search(model, [wave(8, 0.1)], { k: 1, method });
  names.push(nearest.name);
}
console.log(JSON.stringify(names));
