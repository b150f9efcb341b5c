// The documentation: its pages, and the examples in doc comments.

import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/release/workspaces";

const read = (patterns: string[]) =>
  globSync(patterns, { cwd: ROOT })
    .sort()
    .map((page) => ({ page, text: readFileSync(join(ROOT, page), "utf8") }));

export const pages = read(["*.md", "docs/*.md", "{packages,examples}/*/*.md"]);
export const releasedManual = read(["test/released/manual/snippets.md"]);
export const docComments = read(["packages/*/src/**/*.ts"]).map(({ page, text }) => ({
  page,
  text: text.replace(/^ *\*( |$)/gm, ""),
}));

/** The fenced blocks whose language matches. One that stands in several places is given once. */
export function blocksOf(language: string, sources: typeof pages) {
  const fence = new RegExp(`^\`\`\`(?:${language})\\n(.*?)^\`\`\``, "gms");
  const blocks = sources.flatMap(({ page, text }) =>
    [...text.matchAll(fence)].map(([, code], index) => ({ title: `${page}, snippet ${index + 1}`, code })),
  );
  return blocks.filter(({ code }, at) => blocks.findIndex((other) => other.code === code) === at);
}
