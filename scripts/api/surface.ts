// What the packages of a checkout export, read from the declarations that TypeScript makes of their sources.

import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import ts from "typescript";
import { readManifest } from "../release/workspaces";

export interface Export {
  /** As it is imported, such as `@rrnn/core/errors`. */
  entry: string;
  name: string;
  isInternal: boolean;
  isDocumented: boolean;
  symbol: ts.Symbol;
}

export interface Surface {
  /** The source file of each entry point. */
  entries: Map<string, string>;
  exports: Export[];
  /** Our own top-level declarations that one mentions. */
  mentionedBy(symbol: ts.Symbol): ts.Symbol[];
}

export const isInternalEntry = (entry: string): boolean => entry.includes("/internal");

/** The folder, under packages/, that declares it. */
export const packageOf = ({ declarations = [] }: ts.Symbol): string | undefined =>
  declarations[0]?.getSourceFile().fileName.match(/.*\/packages\/([^/]+)\/src\//)?.[1];

/** The source file of each entry point. */
export function listEntries(root: string): Map<string, string> {
  const folders = readdirSync(join(root, "packages"), { withFileTypes: true }).filter((one) => one.isDirectory());
  const entries = new Map<string, string>();
  for (const { name, folder, exports } of folders.map((one) => readManifest(join(root, "packages", one.name)))) {
    for (const path of Object.keys(exports).filter((path) => path !== "./package.json")) {
      entries.set(
        name + path.slice(1),
        join(folder, "src", `${path === "." ? "index" : path}.ts`).replaceAll("\\", "/"),
      );
    }
  }
  return entries;
}

/** A program of declaration files alone, which hold no bodies and nothing private. */
function declarationsOf(root: string, entries: Map<string, string>): ts.Program {
  const { config } = ts.readConfigFile(join(root, "tsconfig.base.json"), ts.sys.readFile);
  const base = ts.parseJsonConfigFileContent(config, ts.sys, root).options;
  const paths = Object.fromEntries([...entries].map(([entry, file]) => [entry, [file.replace(/\.ts$/, "")]]));
  const options = { ...base, paths, declaration: true, emitDeclarationOnly: true, noCheck: true };
  const files = new Map<string, string>();
  ts.createProgram([...entries.values()], options).emit(undefined, (file, text) => files.set(file, text));
  const host: ts.CompilerHost = {
    ...ts.createCompilerHost(options),
    fileExists: (file) => files.has(file),
    getSourceFile: (file, version) => ts.createSourceFile(file, files.get(file) ?? "", version),
  };
  return ts.createProgram([...files.keys()], { ...options, noLib: true, types: [] }, host);
}

export function readSurface(checkout: string): Surface {
  const entries = listEntries(resolve(checkout));
  const program = declarationsOf(resolve(checkout), entries);
  const checker = program.getTypeChecker();
  const original = (symbol: ts.Symbol): ts.Symbol =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

  const exports = [...entries].flatMap(([entry, file]) => {
    const source = program.getSourceFile(file.replace(/\.ts$/, ".d.ts")) as ts.SourceFile;
    return checker.getExportsOfModule(checker.getSymbolAtLocation(source) as ts.Symbol).map((exported): Export => {
      const symbol = original(exported);
      const isDocumented = symbol.getDocumentationComment(checker).length > 0;
      return { entry, name: exported.name, isInternal: isInternalEntry(entry), isDocumented, symbol };
    });
  });
  // An internal entry may pass its package's public names on. They count once.
  const isPassedOn = ({ entry, symbol }: Export): boolean =>
    exports.some((other) => other.symbol === symbol && entry === `${other.entry}/internal`);

  function mentionedBy({ declarations = [] }: ts.Symbol): ts.Symbol[] {
    const found: ts.Symbol[] = [];
    const visit = (node: ts.Node): void => {
      const symbol = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
      if (symbol) found.push(original(symbol));
      node.forEachChild(visit);
    };
    declarations.forEach(visit);
    const isTopLevel = (node: ts.Node): boolean =>
      ts.isVariableDeclaration(node) || ts.isSourceFile(node.parent ?? node);
    return found.filter(
      (one) => packageOf(one) && one.declarations?.every((node) => !ts.isSourceFile(node) && isTopLevel(node)),
    );
  }
  return { entries, exports: exports.filter((one) => !isPassedOn(one)), mentionedBy };
}
