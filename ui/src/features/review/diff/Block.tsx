import { ArrowDownFromLine, ArrowUpFromLine, Check, UnfoldVertical } from "lucide-react";
import { Fragment, type MouseEvent, memo, type ReactNode } from "react";
import { IconButton } from "../../../base/components/Button";
import type { DiffNote } from "../../../extension/slots";
import { CodeLine } from "../../../extension/views/diff/DiffRows";
import type { DiffRow, GapRow, LineRow, PairRow } from "../../../extension/views/diff/rows";
import type {
  Comment,
  FileStatus,
  RelPath,
  ReviewFile,
  ReviewHunk,
  Side,
  WorkspaceId,
} from "../../../host/generated";
import { codeLineHeight } from "../../../model/textSize";
import { keepFocusNear } from "../comments/CommentBox";
import type { NewCommentEditor } from "../comments/editor";
import { UnderLine } from "../comments/UnderLine";
import { RevertHunk } from "../history/Revert";
import { reveal, spotOf } from "../reading/reader";
import { MORE_LINES } from "./actions";
import { hunkOf, markHunks } from "./hunks";
import styles from "./lines.module.css";
import { text } from "./messages";
import { NearView } from "./NearView";
import type { ShownDiff } from "./useDiff";

export type Row = DiffRow | PairRow;

/** What moves with the cursor and the pointer. Only the blocks that it touches get it. */
export interface Decor {
  head?: LineRow;
  chosen: Set<LineRow>;
  pointed?: LineRow;
  mayRevert: boolean;
  box?: { row: LineRow; editor: NewCommentEditor };
}

export function linesIn(row: Row): LineRow[] {
  if (row.kind !== "pair") return row.kind === "line" ? [row] : [];
  return [...new Set([row.old, row.new])].filter((line) => line !== undefined);
}

interface Props {
  workspace: WorkspaceId;
  file: ReviewFile;
  diff: ShownDiff;
  rows: Row[];
  first: boolean;
  threads: Map<LineRow | undefined, Comment[]>;
  notes: Map<LineRow | undefined, DiffNote[]>;
  moved: Set<LineRow>;
  hunks: ReviewHunk[];
  decor?: Decor;
}

export const Block = memo(function Block(props: Props) {
  const { rows, first, decor } = props;
  const own = (line?: LineRow) => line && rows.some((row) => linesIn(row).includes(line));
  const pinned = Boolean(own(decor?.head) || own(decor?.box?.row));
  return (
    <NearView guess={rows.length * codeLineHeight()} atOnce={first} pinned={pinned}>
      <Rows {...props} />
    </NearView>
  );
});

/** One column of numbers is enough for these. */
const onlySides: Partial<Record<FileStatus, Side>> = { added: "new", deleted: "old" };

function Rows({ workspace, file, diff, rows, threads, notes, moved, hunks, decor }: Props) {
  const isViewed = (row: LineRow) =>
    hunks.length > 1 && file.viewed !== "no" && Boolean(hunks[hunkOf(hunks, row)]?.viewed);
  const draw = (row: LineRow | undefined, side?: Side) =>
    row ? (
      <Line
        row={row}
        side={side}
        cursor={row === decor?.head}
        chosen={decor?.chosen.has(row) ?? false}
        moved={moved.has(row)}
        viewed={isViewed(row)}
      >
        {row.run && row === decor?.pointed && (
          <div className={styles.revert}>
            {hunks.length > 1 && (
              <IconButton
                icon={Check}
                label={text.hunkViewed}
                aria-pressed={isViewed(row)}
                onClick={() =>
                  markHunks(workspace, file.path, [hunkOf(hunks, row)], !isViewed(row))
                }
              />
            )}
            {decor.mayRevert && (
              <RevertHunk
                workspace={workspace}
                file={file}
                from={diff.from}
                to={diff.to}
                hunk={row.run}
              />
            )}
          </div>
        )}
      </Line>
    ) : (
      <div className={styles.blank} />
    );
  return rows.map((row) => {
    if (row.kind === "gap")
      return <Gap key={row.key} workspace={workspace} path={file.path} gap={row} />;
    const lines = linesIn(row);
    const comments = lines.flatMap((line) => threads.get(line) ?? []);
    const editor = decor?.box && lines.includes(decor.box.row) ? decor.box.editor : undefined;
    return (
      <Fragment key={row.key}>
        {row.kind === "line" ? (
          draw(row, onlySides[file.status])
        ) : (
          <div className={styles.pair}>
            {draw(row.old, "old")}
            {draw(row.new, "new")}
          </div>
        )}
        {notes.size > 0 && <LineNotes notes={lines.flatMap((line) => notes.get(line) ?? [])} />}
        {(editor || comments.length > 0) && (
          <UnderLine workspace={workspace} surface="review" comments={comments} editor={editor} />
        )}
      </Fragment>
    );
  });
}

export function LineNotes({ notes = [] }: { notes?: DiffNote[] }) {
  return notes.map(({ key, content }) => <Fragment key={key}>{content}</Fragment>);
}

const Line = memo(function Line(props: {
  row: LineRow;
  side?: Side;
  cursor: boolean;
  chosen: boolean;
  moved: boolean;
  viewed: boolean;
  children: ReactNode;
}) {
  const { row, side } = props;
  const spot = spotOf(row);
  return (
    <CodeLine
      line={row.line}
      numbers={side ? [side === "old" ? row.before : row.after] : [row.before, row.after]}
      data-line={`${spot.side}:${spot.line}`}
      data-cursor={props.cursor || undefined}
      data-chosen={props.chosen || undefined}
      data-moved={props.moved || undefined}
      data-viewed={props.viewed || undefined}
    >
      {props.children}
    </CodeLine>
  );
});

function Gap({ workspace, path, gap }: { workspace: WorkspaceId; path: RelPath; gap: GapRow }) {
  const { start, lines, within } = gap;
  const end = start + lines - 1;
  const show = (line: number, endLine: number) => (event: MouseEvent) => {
    keepFocusNear(event.currentTarget);
    reveal(workspace, path, line, endLine);
  };
  const steps = [
    start > 1 && { Icon: ArrowDownFromLine, label: text.showNext(MORE_LINES), line: start },
    !gap.last && {
      Icon: ArrowUpFromLine,
      label: text.showPrevious(MORE_LINES),
      line: end - MORE_LINES + 1,
    },
  ].filter((step) => step !== false);
  return (
    <div className={styles.gap}>
      <span className={styles.steps} data-repeatable>
        {lines > MORE_LINES &&
          steps.map(({ Icon, label, line }) => (
            <button
              key={label}
              type="button"
              title={label}
              aria-label={label}
              onClick={show(line, line + MORE_LINES - 1)}
            >
              <Icon aria-hidden />
            </button>
          ))}
      </span>
      <button type="button" onClick={show(start, end)}>
        <UnfoldVertical aria-hidden />
        {text.showLines(lines)}
      </button>
      {within && <code className="truncate">{within}</code>}
    </div>
  );
}
