import type { DiffLine, Hunk } from "../protocol/generated";

export type DiffRow =
  | { kind: "gap"; key: number; lines: number }
  | { kind: "line"; key: number; line: DiffLine; before: number | null; after: number | null };

/** Numbers the lines of a diff, and marks the unchanged stretches that it leaves out. */
export function rowsOf(hunks: Hunk[]): DiffRow[] {
  const rows: DiffRow[] = [];
  let before = 1;
  for (const hunk of hunks) {
    const skipped = hunk.oldStart - before;
    if (skipped > 0) rows.push({ kind: "gap", key: rows.length, lines: skipped });
    before = hunk.oldStart;
    let after = hunk.newStart;
    for (const line of hunk.lines) {
      rows.push({
        kind: "line",
        key: rows.length,
        line,
        before: line.change === "added" ? null : before++,
        after: line.change === "removed" ? null : after++,
      });
    }
  }
  return rows;
}
