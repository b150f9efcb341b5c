// TypeDoc's reading of the packages' public entry points.

import { join } from "node:path";
import { Application, type ProjectReflection, ReflectionKind } from "typedoc";
import { isInternalEntry, listEntries } from "../api/surface";
import { ROOT } from "../release/workspaces";

export async function readReference(): Promise<{ typedoc: Application; project: ProjectReflection }> {
  // A name's page goes under the first entry that exports it, so those that pass on others' names come last.
  const passesOn = ([entry]: [string, string]): number => Number(["@rrnn/browser", "@rrnn/node"].includes(entry));
  const entries = [...listEntries(ROOT)]
    .filter(([entry]) => !isInternalEntry(entry))
    .sort((a, b) => passesOn(a) - passesOn(b));
  const typedoc = await Application.bootstrapWithPlugins({
    name: "rrnn",
    entryPoints: entries.map(([, file]) => file),
    tsconfig: join(import.meta.dirname, "tsconfig.json"),
    readme: join(import.meta.dirname, "index.md"),
    // Many options and results have types that no package exports. The plugin gives those their pages.
    plugin: ["typedoc-plugin-missing-exports"],
    ...{ internalModule: "Related types" },
    excludeExternals: true,
    skipErrorChecking: true,
    disableSources: true,
    sort: ["source-order"],
    navigation: { includeFolders: false },
    logLevel: "Warn",
  });
  const project = await typedoc.convert();
  if (!project) throw new Error("TypeDoc could not read the packages.");
  // TypeDoc names a module by its path, such as `core/src/errors`. Users know it as `@rrnn/core/errors`.
  for (const module of project.getChildrenByKind(ReflectionKind.Module)) {
    module.name = `@rrnn/${module.name.replace("/src", "")}`;
  }
  return { typedoc, project };
}
