// The rules for imports inside `src`. Paths are relative to it, and type imports count too.

import { parseSync } from "vite";

/** Each may import only itself and those before it. */
const LAYERS = ["base", "host", "model", "extension", "features", "shell"];

interface Import {
  from: string;
  to: string;
}

/** Takes each file's text by its path, and gives a sentence for each broken rule. */
export function checkImports(sources: Record<string, string>): string[] {
  const paths = Object.keys(sources);
  const imports = Object.entries(sources).flatMap(([from, source]) =>
    specifiersIn(from, source)
      .filter((specifier) => specifier.startsWith("."))
      .map((specifier) => ({ from, to: resolve(from, specifier, sources) }))
      .filter(({ to }) => !to.startsWith("../")),
  );
  return [...paths.flatMap(checkPlace), ...imports.flatMap(checkWalls), ...findCycles(imports)];
}

function specifiersIn(path: string, source: string): string[] {
  const { staticImports, staticExports, dynamicImports } = parseSync(path, source).module;
  const reExports = staticExports.flatMap(({ entries }) => entries);
  return [
    ...[...staticImports, ...reExports].flatMap(({ moduleRequest }) => moduleRequest?.value ?? []),
    ...dynamicImports.map(({ moduleRequest: { start, end } }) => source.slice(start + 1, end - 1)),
  ];
}

function resolve(from: string, specifier: string, sources: Record<string, string>): string {
  const root = "/src/";
  const { pathname } = new URL(specifier, `file://${root}${from}`);
  if (!pathname.startsWith(root)) return `..${pathname}`;
  const path = pathname.slice(root.length);
  const candidates = [".ts", ".tsx", "/index.ts", "/index.tsx"].map((ending) => path + ending);
  return candidates.find((each) => each in sources) ?? path;
}

function checkPlace(path: string): string[] {
  const [layer = "", ...rest] = path.split("/");
  const isPlaced = LAYERS.includes(layer) && (layer !== "features" || rest.length > 1);
  return isPlaced || path === "main.tsx" ? [] : [`${path} is in no layer or feature.`];
}

function checkWalls({ from, to }: Import): string[] {
  const [ownLayer = "", ownFeature] = from.split("/");
  const [layer = "", feature] = to.split("/");
  if (!LAYERS.includes(ownLayer)) return [];
  if (LAYERS.indexOf(layer) > LAYERS.indexOf(ownLayer)) {
    return [`${from} imports ${to}, but ${ownLayer} is below ${layer}.`];
  }
  if (ownLayer === "features" && layer === "features" && feature !== ownFeature) {
    return [`${from} imports ${to}, which is another feature's. Use a slot in extension/.`];
  }
  return [];
}

/**
 * The two ends of an import, as seen from the deepest folder that holds both. That is two files,
 * two subfolders, or a subfolder and the folder's own files taken together.
 */
function endsOf({ from, to }: Import): [string, string] {
  const [fromFolders, toFolders] = [from.split("/").slice(0, -1), to.split("/").slice(0, -1)];
  if (fromFolders.join("/") === toFolders.join("/")) return [from, to];
  let depth = 0;
  while (fromFolders[depth] === toFolders[depth]) depth++;
  const end = (folders: string[]) =>
    `${folders.slice(0, depth + 1).join("/")}/${folders.length > depth ? "" : "*"}`;
  return [end(fromFolders), end(toFolders)];
}

function findCycles(imports: Import[]): string[] {
  const edges = new Map<string, Map<string, Import>>();
  for (const each of imports) {
    const [from, to] = endsOf(each);
    edges.set(from, (edges.get(from) ?? new Map()).set(to, each));
  }

  const cycles: string[] = [];
  const finished = new Set<string>();
  function visit(node: string, trail: { node: string; by: Import }[]): void {
    const start = trail.findIndex((step) => step.node === node);
    if (start >= 0) {
      const loop = trail.slice(start);
      const names = [...loop.map((step) => step.node), node].join(" → ");
      const causes = loop.map(({ by }) => `\n  ${by.from} imports ${by.to}`).join("");
      cycles.push(`Import cycle: ${names}${causes}`);
    } else if (!finished.has(node)) {
      for (const [next, by] of edges.get(node) ?? []) visit(next, [...trail, { node, by }]);
      finished.add(node);
    }
  }
  for (const node of edges.keys()) visit(node, []);
  return cycles;
}
