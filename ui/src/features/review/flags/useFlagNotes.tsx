// Flags and moves, at their lines in a file's diff.
import { useQuery } from "@tanstack/react-query";
import { ArrowRightLeft, Flag as FlagIcon } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { features } from "../../../extension/api";
import type { DiffNote } from "../../../extension/slots";
import type { LineRow } from "../../../extension/views/diff/rows";
import { hostQuery } from "../../../host/client/queries";
import type { Flag, Lines, RelPath, SnapshotId, WorkspaceId } from "../../../host/generated";
import { isAt, moveTo } from "../reading/reader";
import styles from "./flags.module.css";
import { text } from "./messages";

interface Sides {
  from: SnapshotId;
  to: SnapshotId;
}

export const useFlags = (workspace: WorkspaceId, { from, to }: Sides, enabled = true) =>
  useQuery({ ...hostQuery("fixed", "review.flags", { workspace, from, to }), enabled }).data;

export function useFlagNotes(
  workspace: WorkspaceId,
  path: RelPath,
  sides: Sides,
  lines: LineRow[],
) {
  const { from, to } = sides;
  const all = useFlags(workspace, sides);
  return useMemo(() => {
    const [notes, moved] = [new Map<LineRow | undefined, DiffNote[]>(), new Set<LineRow>()];
    function put(row: LineRow | undefined, content: ReactNode) {
      const others = notes.get(row) ?? [];
      notes.set(row, [...others, { key: `own ${others.length}`, lines: null, content }]);
    }
    for (const flag of all?.flags.filter((it) => it.path === path) ?? [])
      put(
        lines.find((row) => isAt(row, flag)),
        <FlagNote workspace={workspace} flag={flag} from={from} to={to} />,
      );
    function putMove({ side, line, endLine }: Lines, otherPath: RelPath, other: Lines) {
      const rows = lines.filter((row) => {
        const own = side === "old" ? row.before : row.after;
        return row.run && own !== null && own >= line && own <= endLine;
      });
      for (const row of rows) moved.add(row);
      const say = side === "old" ? text.movedTo : text.movedFrom;
      const button = (
        <button
          type="button"
          className={styles.move}
          onClick={() => moveTo(workspace, { path: otherPath, spot: other }, "center")}
        >
          <ArrowRightLeft aria-hidden />
          {say(`${otherPath}:${other.line}`)}
        </button>
      );
      if (rows.length > 0) put(rows.at(-1), button);
    }
    for (const move of all?.moves ?? []) {
      if (move.fromPath === path) putMove(move.from, move.toPath, move.to);
      if (move.toPath === path) putMove(move.to, move.fromPath, move.from);
    }
    return { notes, moved };
  }, [workspace, path, from, to, all, lines]);
}

function FlagNote({ workspace, flag, from, to }: Sides & { workspace: WorkspaceId; flag: Flag }) {
  const { kind, subject, path, line } = flag;
  const at = { workspace, path, line, name: subject, from, snapshot: to };
  return (
    <p className={styles.note}>
      <FlagIcon aria-hidden />
      {text.kinds[kind]}
      <code className="truncate">{subject}</code>
      {kind === "signatureChanged" && (
        <button
          type="button"
          onClick={({ currentTarget }) => features.showCallers(at, currentTarget)}
        >
          {text.callers}
        </button>
      )}
    </p>
  );
}
