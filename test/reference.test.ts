// The generated API reference.

import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readReference } from "../scripts/reference/read";
import { ROOT } from "../scripts/release/workspaces";

const { typedoc, project } = await readReference();
const entries = globSync("packages/*/api.txt", { cwd: ROOT }).flatMap((file) =>
  [...readFileSync(join(ROOT, file), "utf8").matchAll(/^## (@.+)\n\n([^#]+)/gm)].map(([, entry, names]) => ({
    entry,
    names: names.trim().split("\n"),
  })),
);

test.each(entries)("the page of $entry has each name that its api.txt lists", ({ entry, names }) => {
  const shown = project.getChildByName([entry]).children.map(({ name }) => name);
  expect(shown).toEqual(expect.arrayContaining(names));
});

test("each link leads somewhere, and each of our types that it mentions has a page", () => {
  typedoc.options.setValue("validation", { notExported: true, invalidLink: true });
  typedoc.validate(project);
  expect(typedoc.logger.hasWarnings()).toBe(false);
});
