// A file's hunks as the host counts them, which is what a Viewed mark and a chapter are made of.
import type { LineRow } from "../../../extension/views/diff/rows";
import { call } from "../../../host/client/calls";
import { useHostQuery } from "../../../host/client/queries";
import type { Hunk, RelPath, ReviewHunk, SnapshotId, WorkspaceId } from "../../../host/generated";
import { usePresent, whileMarking } from "../comments/queries";
import { readerOf, type ShownFile } from "../reading/reader";
import { ignoreWhitespace } from "../reading/scope";

const NONE: ReviewHunk[] = [];

export function useHunks(
  props: { workspace: WorkspaceId; file: ShownFile; from: SnapshotId; to: SnapshotId },
  isWanted: boolean,
) {
  const { workspace, file, from, to } = props;
  const params = { workspace, path: file.path, from, to, present: usePresent(workspace) };
  const enabled = isWanted || Boolean(file.hunks);
  return useHostQuery(`review:${workspace}`, "review.hunks", params, enabled).data || NONE;
}

/** Which hunk a changed line is in, or -1. */
export function hunkOf(hunks: ReviewHunk[], row?: LineRow): number {
  if (!row?.run) return -1;
  const holds = (line: number | null, start: number, lines: number) =>
    line !== null && line >= start && line < start + lines;
  return hunks.findIndex(
    (it) =>
      holds(row.before, it.oldStart, it.oldLines) || holds(row.after, it.newStart, it.newLines),
  );
}

/** Whether a hunk as it is drawn, with its context, has any of one as the host counts it. */
export function overlaps(drawn: Hunk, { newStart, newLines }: ReviewHunk): boolean {
  const end = drawn.newStart + drawn.lines.filter(({ change }) => change !== "removed").length;
  return drawn.newStart <= newStart + newLines && newStart <= end;
}

export function markHunks(
  workspace: WorkspaceId,
  path: RelPath,
  hunks: number[],
  viewed: boolean,
): void {
  const { review, present } = readerOf(workspace).getState();
  if (!review) return;
  const sides = { from: review.from, snapshot: review.to, now: present?.snapshot };
  void whileMarking(
    workspace,
    call("review.viewed", {
      workspace,
      paths: [path],
      hunks,
      viewed,
      ...sides,
      ignoreWhitespace: ignoreWhitespace.get(),
    }),
  );
}

/** Notes whether a file's hunks in the chapter are all viewed, for the key that goes to the next. */
export function setDoneInChapter(workspace: WorkspaceId, path: RelPath, is: boolean): void {
  readerOf(workspace).setState(({ doneInChapter }) => ({
    doneInChapter: { ...doneInChapter, [path]: is },
  }));
}
