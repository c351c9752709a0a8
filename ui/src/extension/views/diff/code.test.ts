import { expect, test } from "vitest";
import { rowsOf, sideBySide } from "./rows";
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

const lines = (...changes) => changes.map((change) => ({ change, text: "", spans: [], words: [] }));

test("lines are numbered on both sides, with the gaps between hunks counted", () => {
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

test("side by side, each run's removed and added lines face each other", () => {
  const changes = ["removed", "added", "added", "same", "removed", "removed", "added", "same"];
  const rows = rowsOf([{ oldStart: 1, newStart: 1, lines: lines(...changes) }], 9);
  const faces = sideBySide(rows).map((row) =>
    row.kind === "gap" ? `${row.lines} from ${row.start}` : `${row.old?.before}|${row.new?.after}`,
  );
  expect(faces).toEqual(["1|1", "undefined|2", "2|3", "3|4", "4|undefined", "5|5", "4 from 6"]);
  expect(rows[4]).toMatchObject({ run: { oldStart: 3, oldLines: 2, newStart: 4, newLines: 1 } });
});
