import { expect, test } from "vitest";
import { checkImports } from "./imports";
import { sources } from "./sources";

/** What the check says of the real sources, once these files are added. */
const problemsWith = (added: Record<string, string>) =>
  checkImports({ ...sources, ...added }).join("\n");

test("the sources keep the rules", () => {
  expect(Object.keys(sources)).toContain("main.tsx");
  expect(checkImports(sources)).toEqual([]);
});

test.each([
  'import { call } from "../../host/client/calls";',
  'import type { Item } from "../../host/generated";',
  'export { call } from "../../host/client/calls";',
  'const calls = () => import("../../host/client/calls");',
])("a layer cannot reach up by %s", (source) => {
  expect(problemsWith({ "base/components/New.ts": source })).toMatch("base is below host");
});

test("a feature cannot import another's code or styles", () => {
  for (const target of ["../specs/rows", "../specs/specs.module.css"]) {
    const added = { "features/terminal/new.ts": `import it from "${target}";` };
    expect(problemsWith(added)).toMatch("another feature's");
  }
});

test("folders cannot form a cycle, though their files form none", () => {
  const added = { "features/chat/prompt/new.ts": 'import "../conversation/log";' };
  expect(problemsWith(added)).toMatch(/Import cycle: .*features\/chat\/prompt\//);
});

test("a folder and its own subfolder cannot form a cycle", () => {
  const added = { "extension/new.ts": 'import "./views/diff/runs";' };
  expect(problemsWith(added)).toMatch(/Import cycle: .*extension\/\*/);
});

test("files cannot form a cycle", () => {
  const added = { "model/a.ts": 'import "./b";', "model/b.ts": 'import "./a";' };
  expect(problemsWith(added)).toMatch("Import cycle: model/a.ts → model/b.ts → model/a.ts");
});

test("every file is in a layer", () => {
  expect(problemsWith({ "shared/new.ts": "" })).toMatch("shared/new.ts is in no layer");
});
