import { useMemo } from "react";
import { contributed } from "../../../extension/registry";
import type { DiffNote } from "../../../extension/slots";
import type { LineRow } from "../../../extension/views/diff/rows";
import type { AtPath } from "../../../host/generated";

type ByRow = Map<LineRow | undefined, DiffNote[]>;

/** The review's `own` notes, and other features', each under the last changed line that it is about. Those speak of the files as they are now. */
export function useLineNotes(at: AtPath, lines: LineRow[], isCurrent: boolean, own: ByRow): ByRow {
  // biome-ignore lint/correctness/useHookAtTopLevel: what is contributed never changes
  const sources = contributed("lineNotes").map(({ useInDiff }) => useInDiff(at));
  // biome-ignore lint/correctness/useExhaustiveDependencies: each source's notes are one, and their number never changes
  return useMemo(() => {
    const byRow = new Map(own);
    for (const note of isCurrent ? sources.flat() : []) {
      const row = note.lines ? lastChanged(lines, note.lines) : lastRemoved(lines, note.oldLines);
      if (note.onlyBesideChange && !row?.after) continue;
      byRow.set(row, [...(byRow.get(row) ?? []), note]);
    }
    return byRow;
  }, [own, lines, isCurrent, ...sources]);
}

function lastChanged(lines: LineRow[], [first, last]: [number, number]): LineRow | undefined {
  let found: LineRow | undefined;
  let reached = 0;
  for (const row of lines) {
    reached = row.after ?? reached;
    // A removed line lies after the last one that is still there.
    const isWithin = reached <= last && reached >= (row.after === null ? first - 1 : first);
    if (isWithin && (row.before === null || row.after === null)) found = row;
  }
  return found;
}

function lastRemoved(lines: LineRow[], range: DiffNote["oldLines"]): LineRow | undefined {
  if (!range) return undefined;
  return lines.findLast(
    ({ before, after }) =>
      after === null && before !== null && before >= range[0] && before <= range[1],
  );
}
