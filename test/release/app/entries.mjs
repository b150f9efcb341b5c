import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const [imported, required] = [{}, {}];
for (const entry of process.argv.slice(2)) {
  imported[entry] = Object.keys(await import(entry)).sort();
  required[entry] = Object.keys(require(entry)).sort();
}
console.log(JSON.stringify({ imported, required }));
