// Where the person is in a workspace's review. It lasts while they look at other workspaces.
import { createStore, type StoreApi, useStore } from "zustand";
import type { LineRow } from "../../../extension/views/diff/rows";
import type {
  Comment,
  Lines,
  Present,
  RelPath,
  Review,
  ReviewFile,
  ReviewHunk,
  Side,
  SnapshotId,
  WorkspaceId,
} from "../../../host/generated";

/** A file as the review shows it. In a chapter of the tour, that may be only some of its hunks. */
export type ShownFile = ReviewFile & { hunks?: number[] | null };

export interface Spot {
  side: Side;
  line: number;
}

export interface Cursor {
  path: RelPath;
  /** Without one, the cursor is on the file's header. */
  spot?: Spot;
  /** The other end of a selection. */
  anchor?: Spot;
}

/** A file's diff as it is drawn. */
export interface Drawn {
  lines: LineRow[];
  from: SnapshotId;
  to: SnapshotId;
  hunks: ReviewHunk[];
}

export interface Reader {
  /** These four say what is shown, for the commands. */
  review?: Review;
  present?: Present;
  comments: Comment[];
  scroller: HTMLElement | null;
  drawn: Map<RelPath, Drawn>;

  cursor?: Cursor;
  /** The cursor is to be brought into view. Whoever draws it clears this. */
  seek?: ScrollLogicalPosition;
  /** The review is to take the focus, once it is shown. */
  wantsFocus: boolean;
  reading?: RelPath;
  /** By `foldKey`. */
  folds: Record<string, boolean | undefined>;
  /** Unchanged lines that the person asked for. */
  revealed: Record<RelPath, Lines[] | undefined>;
  popover?: "scope" | "keys";
  /** The chapter of the tour that is shown, or none for all files. It is known by its name while others come and go. */
  chapter?: { nth: number; name?: string };
  doneInChapter: Record<RelPath, boolean | undefined>;
  /** The files for which the person has chosen between their source and how they are read. */
  readable: Record<RelPath, boolean | undefined>;
}

const readers = new Map<WorkspaceId, StoreApi<Reader>>();

export function readerOf(workspace: WorkspaceId): StoreApi<Reader> {
  const reader =
    readers.get(workspace) ??
    createStore<Reader>(() => ({
      comments: [],
      scroller: null,
      drawn: new Map(),
      wantsFocus: false,
      folds: {},
      revealed: {},
      readable: {},
      doneInChapter: {},
    }));
  readers.set(workspace, reader);
  return reader;
}

export const useReader = <T>(workspace: WorkspaceId, pick: (reader: Reader) => T): T =>
  useStore(readerOf(workspace), pick);

export const spotOf = ({ before, after }: LineRow): Spot =>
  after === null ? { side: "old", line: before ?? 0 } : { side: "new", line: after };

export const isAt = (row: LineRow, { side, line }: Spot) =>
  (side === "old" ? row.before : row.after) === line;

export const endOf = ({ side, endLine }: Lines): Spot => ({ side, line: endLine });

/** A fold that the person chose holds until the file changes, or the agent answers on it. */
export function foldKey(file: ReviewFile, comments: Comment[]): string {
  const own = comments.filter(({ path }) => path === file.path);
  const answers = own.flatMap(({ replies }) => replies).findLast(({ byAgent }) => byAgent);
  return `${file.viewed}:${answers?.at}:${file.path}`;
}

export function isFolded(
  file: ReviewFile,
  { folds, comments }: Pick<Reader, "folds" | "comments">,
) {
  const answered = comments.some((it) => it.path === file.path && it.replies.length > 0);
  return folds[foldKey(file, comments)] ?? (!answered && (file.viewed === "yes" || file.generated));
}

export function fold(workspace: WorkspaceId, file: ReviewFile, folded: boolean): void {
  readerOf(workspace).setState(({ folds, comments }) => ({
    folds: { ...folds, [foldKey(file, comments)]: folded },
  }));
}

export function reveal(workspace: WorkspaceId, path: RelPath, line: number, endLine: number): void {
  const lines: Lines = { side: "new", line: Math.max(1, line), endLine };
  readerOf(workspace).setState(({ revealed }) => ({
    revealed: { ...revealed, [path]: [...(revealed[path] ?? []), lines] },
  }));
}

export function moveTo(workspace: WorkspaceId, cursor: Cursor, seek?: ScrollLogicalPosition): void {
  readerOf(workspace).setState({ cursor, seek });
}

const SETTLING_FRAMES = 8;
let settling = 0;

/** What is drawn around a place moves it for a few frames, so the scroll is repeated. */
export function scrollTo(element: Element, block: ScrollLogicalPosition): void {
  cancelAnimationFrame(settling);
  let frames = block === "nearest" ? 1 : SETTLING_FRAMES;
  const again = () => {
    element.scrollIntoView({ block });
    if (frames-- > 0) settling = requestAnimationFrame(again);
  };
  again();
}
