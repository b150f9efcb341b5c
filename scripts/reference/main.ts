// `npm run docs` writes the API reference.

import { join } from "node:path";
import { ROOT } from "../release/workspaces";
import { readReference } from "./read";

const folder = join(ROOT, "out", "reference");
const { typedoc, project } = await readReference();
await typedoc.generateDocs(project, folder);
if (typedoc.logger.hasErrors()) throw new Error("TypeDoc could not write the reference.");
console.log(`Open ${join(folder, "index.html")}`);
