import { expect, test } from "vitest";
import { rowsOf } from "./rows";
import { runsOf } from "./runs";

test("a word highlight can cross colours, and no text is lost", () => {
  const runs = runsOf(
    "let 😀 = 10;",
    [
      [0, 3, "keyword"],
      [9, 11, "number"],
    ],
    [[7, 10]],
  );
  expect(runs.map(({ text, token, marked }) => [text, token, marked])).toEqual([
    ["let", "keyword", false],
    [" 😀 ", undefined, false],
    ["= ", undefined, true],
    ["1", "number", true],
    ["0", "number", false],
    [";", undefined, false],
  ]);
});

test("spans that are empty or reach past a cut line are harmless", () => {
  const runs = runsOf("abcd", [
    [1, 1, "tag"],
    [2, 90, "string"],
    [95, 99, "tag"],
  ]);
  expect(runs.map(({ text }) => text).join("")).toBe("abcd");
});

test("lines are numbered on both sides, with the gaps between hunks counted", () => {
  const lines = (...changes) =>
    changes.map((change) => ({ change, text: "", spans: [], words: [] }));
  const rows = rowsOf([
    { oldStart: 3, newStart: 3, lines: lines("same", "removed", "added", "added") },
    { oldStart: 10, newStart: 11, lines: lines("same") },
  ]);
  expect(rows.map((row) => (row.kind === "gap" ? row.lines : [row.before, row.after]))).toEqual([
    2,
    [3, 3],
    [4, null],
    [null, 4],
    [null, 5],
    5,
    [10, 11],
  ]);
});
