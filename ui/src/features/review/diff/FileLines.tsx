import { type PointerEvent, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { usePhone } from "../../../base/platform/usePhone";
import { type LineRow, rowsOf, sideBySide } from "../../../extension/views/diff/rows";
import type { Comment, SnapshotId, WorkspaceId } from "../../../host/generated";
import { useNewCommentEditor } from "../comments/editor";
import { UnderLine } from "../comments/UnderLine";
import { useFlagNotes } from "../flags/useFlagNotes";
import {
  type Cursor,
  endOf,
  moveTo,
  readerOf,
  type ShownFile,
  scrollTo,
  useReader,
} from "../reading/reader";
import { split } from "../reading/scope";
import { comment, here, spotAt } from "./actions";
import { Block, type Decor, LineNotes, linesIn, type Row } from "./Block";
import body from "./body.module.css";
import { overlaps, useHunks } from "./hunks";
import styles from "./lines.module.css";
import { text } from "./messages";
import { indexOf, selected } from "./moves";
import { Note } from "./Notes";
import type { ShownDiff } from "./useDiff";
import { useLineNotes } from "./useLineNotes";

const ROWS_A_BLOCK = 60;

export interface FileProps {
  workspace: WorkspaceId;
  file: ShownFile;
  from: SnapshotId;
  to: SnapshotId;
  current: boolean;
  comments: Comment[];
}

/** The lines of a file's diff. `final` says that no other lines are on their way. */
export function FileLines(props: FileProps & { diff: ShownDiff; final: boolean }) {
  const { workspace, file, diff, comments, final } = props;
  const { path } = file;
  const cut = diff.notes.find(({ kind }) => kind === "cutShort");
  const hunks = useHunks(props, diff.hunks.length > 1 || file.viewed === "partly");
  const rows = useMemo(() => {
    const own = file.hunks?.flatMap((nth) => hunks[nth] ?? []);
    const shown = diff.hunks.filter((it) => !own || own.some((hunk) => overlaps(it, hunk)));
    return rowsOf(shown, cut ? 0 : diff.length);
  }, [diff, cut, file.hunks, hunks]);
  const lines = useMemo(() => rows.filter((row) => row.kind === "line"), [rows]);
  const [wantsSplit, phone] = [split.useValue(), usePhone()];
  const twoSided = wantsSplit && !phone && file.status !== "added" && file.status !== "deleted";
  const blocks = useMemo(() => inBlocks(twoSided ? sideBySide(rows) : rows), [rows, twoSided]);
  useLayoutEffect(() => {
    const { drawn } = readerOf(workspace).getState();
    drawn.set(path, { lines, from: diff.from, to: diff.to, hunks });
    return () => void drawn.delete(path);
  }, [workspace, path, lines, diff, hunks]);

  const threads = useMemo(() => {
    const byRow = new Map<LineRow | undefined, Comment[]>();
    for (const it of comments) {
      const row = lines[indexOf(lines, endOf(it))];
      byRow.set(row, [...(byRow.get(row) ?? []), it]);
    }
    return byRow;
  }, [comments, lines]);

  const { notes: flagged, moved } = useFlagNotes(workspace, path, diff, lines);
  const notes = useLineNotes({ workspace, path }, lines, props.current, flagged);
  const cursor = useReader(workspace, ({ cursor }) => (cursor?.path === path ? cursor : undefined));
  const open = useNewCommentEditor(workspace, "review");
  const editor = open?.path === path && !open.area ? open : undefined;
  const [hovered, setHovered] = useState<Cursor["spot"]>();
  const head = lines[indexOf(lines, cursor?.spot)];
  const box = editor && lines[indexOf(lines, endOf(editor.lines))];
  const chosen: Cursor | undefined =
    editor && editor.lines.line > 0 && !cursor?.anchor
      ? { path, spot: endOf(editor.lines), anchor: editor.lines }
      : cursor;
  const decor: Decor = {
    head,
    chosen: new Set(chosen?.anchor && selected(lines, chosen)),
    box: box && editor && { row: box, editor },
    // A run that is cut short is not all there to be reverted.
    pointed: final && !cut ? (lines[indexOf(lines, hovered)] ?? head) : undefined,
    mayRevert: props.current,
  };
  const marked = new Set([...decor.chosen, head, box, decor.pointed]);

  const ref = useRef<HTMLDivElement>(null);
  const seek = useReader(workspace, (reader) => (cursor?.spot ? reader.seek : undefined));
  useEffect(() => {
    if (!seek || !(head || final)) return;
    const target = ref.current?.querySelector("[data-cursor]") ?? ref.current;
    if (target) scrollTo(target, head ? seek : "nearest");
    readerOf(workspace).setState({ seek: undefined });
  }, [workspace, seek, head, final]);

  const pointer = usePointer(props, setHovered);
  return (
    <div ref={ref} className={styles.lines} {...pointer}>
      {final && <LineNotes notes={notes.get(undefined)} />}
      {(final || editor) && (
        <UnderLine
          workspace={workspace}
          surface="review"
          comments={threads.get(undefined) ?? []}
          editor={box ? undefined : editor}
        />
      )}
      {blocks.map((block, index) => (
        <Block
          // biome-ignore lint/suspicious/noArrayIndexKey: a block is a place, whatever rows fall in it
          key={index}
          workspace={workspace}
          file={file}
          diff={diff}
          rows={block.rows}
          first={index === 0}
          threads={threads}
          notes={notes}
          moved={moved}
          hunks={hunks}
          decor={block.lines.some((row) => marked.has(row)) ? decor : undefined}
        />
      ))}
      {file.hunks && hunks.length > 0 && (
        <p className={body.note}>{text.otherHunks(hunks.length - file.hunks.length)}</p>
      )}
      {cut && <Note note={cut} loading={diff.preview} />}
    </div>
  );
}

function inBlocks(all: Row[]) {
  return Array.from({ length: Math.ceil(all.length / ROWS_A_BLOCK) }, (_, block) => {
    const rows = all.slice(block * ROWS_A_BLOCK, (block + 1) * ROWS_A_BLOCK);
    return { rows, lines: rows.flatMap(linesIn) };
  });
}

/** A click on code moves the cursor. A click or a drag on the numbers starts a comment. */
function usePointer(
  { workspace, file: { path } }: FileProps,
  hover: (spot: Cursor["spot"]) => void,
) {
  const dragging = useRef(false);
  const last = useRef<Element | null>(null);
  function onPointerDown(event: PointerEvent) {
    const { target } = event;
    if (!(target instanceof Element) || event.button !== 0 || target.closest("button")) return;
    const spot = spotAt(target);
    if (!spot) return;
    const { cursor } = readerOf(workspace).getState();
    const from = event.shiftKey && cursor?.path === path && (cursor.anchor ?? cursor.spot);
    if (!target.matches("[data-number]")) {
      moveTo(workspace, { path, spot });
      return;
    }
    moveTo(workspace, { path, spot, anchor: from || spot });
    dragging.current = true;
    const held = new AbortController();
    const release = ({ type }: Event) => {
      held.abort();
      dragging.current = false;
      // A finger that goes on to scroll asks for no comment.
      if (type === "pointercancel") return;
      const at = here(workspace, readerOf(workspace).getState().cursor);
      if (at) comment(at);
    };
    window.addEventListener("pointerup", release, { signal: held.signal });
    window.addEventListener("pointercancel", release, { signal: held.signal });
  }
  function onPointerMove({ target }: PointerEvent) {
    const line = target instanceof Element ? target.closest("[data-line]") : null;
    if (line === last.current) return;
    last.current = line;
    const spot = line ? spotAt(line) : undefined;
    hover(spot);
    const { cursor } = readerOf(workspace).getState();
    if (dragging.current && spot && cursor) moveTo(workspace, { ...cursor, spot });
  }
  function onPointerLeave() {
    last.current = null;
    hover(undefined);
  }
  return { onPointerDown, onPointerMove, onPointerLeave };
}
