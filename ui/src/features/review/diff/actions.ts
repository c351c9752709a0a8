// What the person does at the cursor, by key or by pointer.

import { features } from "../../../extension/api";
import { call } from "../../../host/client/calls";
import { queries } from "../../../host/client/queries";
import type { Comment, RelPath, Review, ReviewFile, WorkspaceId } from "../../../host/generated";
import { openCommentEditor } from "../comments/editor";
import { whileMarking } from "../comments/queries";
import { dismiss } from "../comments/Thread";
import {
  type Cursor,
  endOf,
  fold,
  isAt,
  isFolded,
  moveTo,
  readerOf,
  reveal,
  type ShownFile,
  spotOf,
} from "../reading/reader";
import { ignoreWhitespace } from "../reading/scope";
import { hunkOf, markHunks, setDoneInChapter } from "./hunks";
import { byChange, covered, type DiffOutline, indexOf, type Step, selected } from "./moves";

export const MORE_LINES = 20;
const HEADER_HEIGHT = 37;
const ALL_LINES = 2 ** 31;

export interface Here {
  workspace: WorkspaceId;
  cursor: Cursor;
  file: ReviewFile;
  files: ReviewFile[];
  outline: DiffOutline;
}

/** The cursor and what is around it, or nothing while the review has no files. */
export function here(workspace: WorkspaceId, given?: Cursor): Here | undefined {
  const reader = readerOf(workspace).getState();
  const files = reader.review?.files ?? [];
  const byPath = new Map(files.map((file) => [file.path, file]));
  const cursor = given ?? inView(workspace);
  const file = byPath.get(cursor?.path ?? "") ?? files[0];
  if (!file) return undefined;
  const outline: DiffOutline = {
    paths: [...byPath.keys()],
    linesOf: (path) => reader.drawn.get(path)?.lines ?? [],
    isFolded: (path) => isFolded(byPath.get(path) ?? file, reader),
  };
  const own = cursor?.path === file.path ? cursor : { path: file.path };
  return { workspace, cursor: own, file, files, outline };
}

/** The cursor, or the top of the view if the person has scrolled away from it. */
function inView(workspace: WorkspaceId): Cursor | undefined {
  const { cursor, seek, scroller } = readerOf(workspace).getState();
  if (seek || !scroller) return cursor;
  const view = scroller.getBoundingClientRect();
  const shows = (element: Element, margin = 0) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > view.top + margin && top < view.bottom;
  };
  if ([...scroller.querySelectorAll("[data-cursor]")].some((it) => shows(it))) return cursor;
  const files = [...scroller.querySelectorAll("article")];
  const file = files.find((it) => shows(it, HEADER_HEIGHT));
  const path = file?.ariaLabel;
  if (!file || !path) return cursor;
  if (file.getBoundingClientRect().top >= view.top) return { path };
  const line = [...file.querySelectorAll("[data-line]")].find((it) => shows(it, HEADER_HEIGHT));
  return { path, spot: line && spotAt(line) };
}

export function spotAt(element: Element): Cursor["spot"] {
  const [side, line] = element.closest("[data-line]")?.getAttribute("data-line")?.split(":") ?? [];
  return side === "old" || side === "new" ? { side, line: Number(line) } : undefined;
}

/** Goes to the next change. A long one is paged through, so that none of it is skipped. */
export function nextChange({ workspace, cursor, outline }: Here): void {
  const { scroller } = readerOf(workspace).getState();
  const end = scroller?.getBoundingClientRect().bottom ?? 0;
  const drawn = scroller
    ?.querySelector("[data-cursor]")
    ?.closest("article")
    ?.querySelectorAll("[data-line]");
  const lines = outline.linesOf(cursor.path);
  const run = lines[indexOf(lines, cursor.spot)]?.run;
  const below = [...(drawn ?? [])].find((it) => it.getBoundingClientRect().bottom > end);
  const edge = below && spotAt(below);
  const goesOn = run && lines[indexOf(lines, edge)]?.run === run;
  moveTo(
    workspace,
    goesOn ? { path: cursor.path, spot: edge } : byChange(outline, cursor, 1),
    "start",
  );
}

export function comment({ workspace, cursor, file, outline }: Here): void {
  const { drawn, present } = readerOf(workspace).getState();
  const diff = drawn.get(file.path);
  // On a header, it is about the file's first change.
  const at = cursor.spot ? cursor : byChange(outline, cursor, 1);
  const lines = diff && at.path === file.path && covered(selected(diff.lines, at));
  if (!lines) {
    fold(workspace, file, false);
    return;
  }
  const counted =
    lines.side === "old"
      ? { path: file.oldPath ?? file.path, snapshot: diff.from }
      : { path: file.path, snapshot: diff.to };
  moveTo(workspace, { path: file.path, spot: endOf(lines) });
  const { path } = file;
  openCommentEditor(workspace, {
    kind: "new",
    surface: "review",
    path,
    lines,
    counted,
    held: present,
  });
}

/** Shows the marks at once, since the next key may come before the host's answer. */
export function setViewed(workspace: WorkspaceId, all: ShownFile[], viewed: boolean): void {
  const { review, present } = readerOf(workspace).getState();
  for (const file of all) {
    if (!file.hunks) continue;
    markHunks(workspace, file.path, file.hunks, viewed);
    setDoneInChapter(workspace, file.path, viewed);
  }
  const files = all.filter(({ hunks }) => !hunks);
  if (!review || files.length === 0) return;
  const mark = viewed ? "yes" : "no";
  const paths = new Set(files.map(({ path }) => path));
  const marked = (shown: Review): Review => ({
    ...shown,
    files: shown.files.map((it) => (paths.has(it.path) ? { ...it, viewed: mark } : it)),
  });
  const filter = { queryKey: [`review:${workspace}`, "review.files"], type: "active" } as const;
  void queries.cancelQueries(filter, { revert: false, silent: true });
  queries.setQueriesData<Review>(filter, (shown) => shown && marked(shown));
  readerOf(workspace).setState({ review: marked(review) });
  for (const file of files) fold(workspace, { ...file, viewed: mark }, viewed);
  const params = {
    workspace,
    from: review.from,
    snapshot: review.to,
    paths: [...paths],
    viewed,
    now: present?.snapshot,
    ignoreWhitespace: ignoreWhitespace.get(),
  };
  void whileMarking(workspace, call("review.viewed", params));
}

export function markAndGoOn({ workspace, file, files }: Here): void {
  const { doneInChapter } = readerOf(workspace).getState();
  const isDone = (it: ShownFile) => it.viewed === "yes" || (it.hunks && doneInChapter[it.path]);
  const viewed = !isDone(file);
  setViewed(workspace, [file], viewed);
  const at = files.indexOf(file);
  const rest = [...files.slice(at + 1), ...files.slice(0, at)];
  const next = (viewed && rest.find((it) => !isDone(it))) || file;
  readerOf(workspace).setState({ cursor: { path: next.path }, seek: "start" });
}

export function markHunkAndGoOn(place: Here): void {
  const { workspace, cursor, file, outline } = place;
  if (isFolded(file, readerOf(workspace).getState())) {
    toggleFold(place);
    return;
  }
  const hunks = readerOf(workspace).getState().drawn.get(file.path)?.hunks ?? [];
  const lines = outline.linesOf(file.path);
  const at = Math.max(0, indexOf(lines, cursor.spot));
  const nth = hunkOf(
    hunks,
    lines.slice(at).find(({ run }) => run) ?? lines.findLast(({ run }) => run),
  );
  const next = lines.find((row) => hunkOf(hunks, row) > nth);
  if (hunks.length < 2) {
    // Its hunks may not be known yet, or it may be shown as it is read.
    if (hunks.length === 1 || file.added + file.removed === 0) markAndGoOn(place);
    return;
  }
  markHunks(workspace, file.path, [nth], !hunks[nth]?.viewed);
  if (next && !hunks[nth]?.viewed)
    moveTo(workspace, { path: file.path, spot: spotOf(next) }, "start");
}

export function toggleFold({ workspace, file }: Here): void {
  fold(workspace, file, !isFolded(file, readerOf(workspace).getState()));
  moveTo(workspace, { path: file.path }, "nearest");
}

/** Widens the hunk that the cursor is in. */
export function expand({ workspace, cursor, file, outline }: Here): void {
  const lines = outline.linesOf(file.path);
  const at = Math.max(0, indexOf(lines, cursor.spot));
  const hunk = lines.filter(({ key }, index) => key - index === (lines[at]?.key ?? 0) - at);
  const numbers = hunk.flatMap(({ after }) => after ?? []);
  reveal(workspace, file.path, (numbers[0] ?? 1) - MORE_LINES, (numbers.at(-1) ?? 0) + MORE_LINES);
}

export const showWhole = ({ workspace, file }: Here) => reveal(workspace, file.path, 1, ALL_LINES);

export function openFile({ workspace, cursor, file, outline }: Here): void {
  const lines = outline.linesOf(file.path);
  const row = lines[indexOf(lines, cursor.spot)] ?? lines.find(({ run }) => run);
  if (file.status !== "deleted")
    features.showFile(workspace, file.path, row?.after ?? row?.run?.newStart);
}

function commentsAt({ workspace, cursor, outline }: Here): Comment[] {
  const lines = outline.linesOf(cursor.path);
  const row = lines[indexOf(lines, cursor.spot)];
  const { comments } = readerOf(workspace).getState();
  return comments.filter((it) => row && it.path === cursor.path && isAt(row, endOf(it)));
}

export function reply(at: Here): void {
  const id = commentsAt(at)[0]?.id;
  if (id !== undefined) openCommentEditor(at.workspace, { kind: "reply", surface: "review", id });
}

export async function dismissComment(at: Here): Promise<void> {
  const [first] = commentsAt(at);
  if (first) await dismiss(at.workspace, first);
}

/** Goes round at the ends. */
export function toComment({ workspace, cursor, outline }: Here, step: Step): void {
  const rank = (path: RelPath, spot: Cursor["spot"]) => {
    const lines = outline.linesOf(path);
    const within = lines.length > 0 ? indexOf(lines, spot) : (spot?.line ?? -1);
    return outline.paths.indexOf(path) * ALL_LINES + within;
  };
  const stops = readerOf(workspace)
    .getState()
    .comments.filter(({ path }) => outline.paths.includes(path))
    .map((it) => ({ path: it.path, spot: endOf(it), rank: rank(it.path, endOf(it)) * step }))
    .sort((a, b) => a.rank - b.rank);
  const next = stops.find((it) => it.rank > rank(cursor.path, cursor.spot) * step) ?? stops[0];
  if (next) moveTo(workspace, { path: next.path, spot: next.spot }, "start");
}
