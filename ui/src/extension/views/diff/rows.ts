import type { DiffLine, Hunk } from "../../../host/generated";

/** Changed lines in a row. A side that has none starts at the line that follows. */
export interface Run {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
}

export interface LineRow {
  kind: "line";
  /** Its place among the rows. */
  key: number;
  line: DiffLine;
  before: number | null;
  after: number | null;
  run?: Run;
}

export interface GapRow {
  kind: "gap";
  key: number;
  /** Its first line on the new side. */
  start: number;
  lines: number;
  /** The function or type in which it ends. */
  within?: string;
  last: boolean;
}

export type DiffRow = GapRow | LineRow;

/** Numbers the lines of a diff, and marks the stretches that it leaves out of `length` lines. */
export function rowsOf(hunks: Hunk[], length = 0): DiffRow[] {
  const rows: DiffRow[] = [];
  let after = 1;
  function skipTo(next: number, last: boolean, within?: string) {
    const lines = next - after;
    if (lines > 0) rows.push({ kind: "gap", key: rows.length, start: after, lines, within, last });
    after = next;
  }
  for (const hunk of hunks) {
    skipTo(hunk.newStart, false, hunk.within);
    let before = hunk.oldStart;
    let run: Run | undefined;
    for (const line of hunk.lines) {
      if (line.change === "same") run = undefined;
      else {
        run ??= { oldStart: before, oldLines: 0, newStart: after, newLines: 0 };
        run[line.change === "added" ? "newLines" : "oldLines"]++;
      }
      rows.push({
        kind: "line",
        key: rows.length,
        line,
        before: line.change === "added" ? null : before++,
        after: line.change === "removed" ? null : after++,
        run,
      });
    }
  }
  skipTo(length + 1, true);
  return rows;
}

export interface PairRow {
  kind: "pair";
  key: number;
  old?: LineRow;
  new?: LineRow;
}

/** Sets each added line beside the removed line in the same place of its run. */
export function sideBySide(rows: DiffRow[]): (GapRow | PairRow)[] {
  const pairs: (GapRow | PairRow)[] = [];
  let free = 0;
  for (const row of rows) {
    const opposite = pairs[free];
    if (row.kind === "gap") free = pairs.push(row);
    else if (!row.run) free = pairs.push({ kind: "pair", key: row.key, old: row, new: row });
    else if (row.after === null) pairs.push({ kind: "pair", key: row.key, old: row });
    else if (opposite?.kind === "pair") {
      opposite.new = row;
      free++;
    } else free = pairs.push({ kind: "pair", key: row.key, new: row });
  }
  return pairs;
}
