import { expect, test } from "vitest";
import { rowsOf } from "../../../extension/views/diff/rows";
import type { LineChange } from "../../../host/generated";
import type { Cursor } from "../reading/reader";
import { byChange, byLine, covered, type DiffOutline, extended, selected } from "./moves";

const changes: Record<string, LineChange> = { "-": "removed", "+": "added" };

function diff(signs: string) {
  const lines = [...signs].map((sign) => ({
    change: changes[sign] ?? "same",
    text: "",
    spans: [],
    words: [],
  }));
  return rowsOf([{ oldStart: 1, newStart: 1, lines }]).filter((row) => row.kind === "line");
}

const files = new Map([
  ["a", diff(" -+ - ")],
  ["lock", []],
  ["b", diff("+")],
]);
const outline: DiffOutline = {
  paths: [...files.keys()],
  linesOf: (path) => files.get(path) ?? [],
  isFolded: (path) => path === "lock",
};

function walk(move: typeof byLine, from: Cursor, step: 1 | -1, times: number): string {
  let cursor = from;
  return Array.from({ length: times }, () => {
    cursor = move(outline, cursor, step);
    return cursor.spot ? `${cursor.path}:${cursor.spot.side}${cursor.spot.line}` : cursor.path;
  }).join(" ");
}

test("changes are walked across files, past those that are folded", () => {
  expect(walk(byChange, { path: "a" }, 1, 4)).toBe("a:old2 a:old4 b:new1 b:new1");
  expect(walk(byChange, { path: "b" }, -1, 3)).toBe("a:old4 a:old2 a:old2");
});

test("lines are walked through every header", () => {
  const last: Cursor = { path: "a", spot: { side: "new", line: 4 } };
  expect(walk(byLine, last, 1, 4)).toBe("lock b b:new1 b:new1");
  expect(walk(byLine, { path: "b" }, -1, 2)).toBe("lock a:new4");
  expect(extended(outline, last, 1)).toBe(last);
});

test("a selection is on the old side only if nothing in it was added", () => {
  const from = (line: number, anchor: Cursor["spot"]) =>
    covered(selected(outline.linesOf("a"), { path: "a", spot: { side: "new", line }, anchor }));
  expect(from(3, { side: "old", line: 2 })).toEqual({ side: "new", line: 2, endLine: 3 });
  expect(from(3, { side: "old", line: 4 })).toEqual({ side: "old", line: 3, endLine: 4 });
});
