import { useMemo } from "react";
import { contributed } from "../../../extension/registry";
import type { DiffNote } from "../../../extension/slots";
import type { LineRow } from "../../../extension/views/diff/rows";
import type { AtPath } from "../../../host/generated";

const NONE: DiffNote[] = [];
const useNoNotes = () => NONE;

/** Other features' notes, each under the last changed line that it is about. They speak of the files as they are now. */
export function useLineNotes(at: AtPath, lines: LineRow[], isCurrent: boolean) {
  const useNotes = contributed("lineNotes")[0]?.useInDiff ?? useNoNotes;
  const notes = useNotes(at);
  return useMemo(() => {
    const byRow = new Map<LineRow | undefined, DiffNote[]>();
    for (const note of isCurrent ? notes : NONE) {
      const row = note.lines ? lastChanged(lines, note.lines) : lastRemoved(lines, note.oldLines);
      byRow.set(row, [...(byRow.get(row) ?? []), note]);
    }
    return byRow;
  }, [notes, lines, isCurrent]);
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
