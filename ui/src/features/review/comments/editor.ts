// The comment box that is open. A workspace has one at a time.
import * as z from "zod/mini";
import { create } from "zustand";
import type {
  Area,
  AtPath,
  Lines,
  Present,
  RelPath,
  SnapshotId,
  WorkspaceId,
} from "../../../host/generated";
import { remembered } from "../../../model/remembered";

/** A place that shows comments. One comment can be in all of them at once. */
export type Surface = "review" | "file" | "list" | "request";

export interface NewCommentEditor {
  kind: "new";
  surface: Surface;
  path: RelPath;
  /** Line 0 stands for the whole file. */
  lines: Lines;
  area?: Area;
  /** Where those lines are counted. On the old side, a renamed file has another path. */
  counted: { path: RelPath; snapshot?: SnapshotId };
  /** The review stays on this meanwhile, so that the code cannot move from under the box. */
  held?: Present;
}

export type CommentEditor = NewCommentEditor | { kind: "reply"; surface: Surface; id: number };

const [words, number] = [z.string(), z.number()];
const kept = remembered<NewCommentEditor | null>(
  "comment.box",
  z.nullable(
    z.object({
      kind: z.literal("new"),
      surface: z.enum(["review", "file", "list", "request"]),
      path: words,
      lines: z.object({ side: z.enum(["old", "new"]), line: number, endLine: number }),
      area: z.optional(z.object({ x: number, y: number, width: number, height: number })),
      counted: z.object({ path: words, snapshot: z.optional(words) }),
      held: z.optional(z.object({ base: words, snapshot: words })),
    }),
  ),
  null,
);

export const useCommentEditors = create<Record<WorkspaceId, CommentEditor | undefined>>(() => ({}));

export function openCommentEditor(workspace: WorkspaceId, editor: CommentEditor): void {
  useCommentEditors.setState({ [workspace]: editor });
  kept.set(editor.kind === "new" ? editor : null, workspace);
}

export function closeCommentEditor(workspace: WorkspaceId): void {
  useCommentEditors.setState({ [workspace]: undefined });
  kept.set(null, workspace);
}

/** After a reload, brings a half-written comment back on its code. */
export function restoreCommentEditor(workspace: WorkspaceId): void {
  const editor = kept.get(workspace);
  if (
    editor &&
    typed.get(typedScope(workspace, editor)) &&
    !useCommentEditors.getState()[workspace]
  )
    useCommentEditors.setState({ [workspace]: editor });
}

export function commentOnFile(at: AtPath, surface: Surface, area?: Area): void {
  const [{ workspace, path }, lines] = [at, { side: "new", line: 0, endLine: 0 } as const];
  openCommentEditor(workspace, { kind: "new", surface, path, lines, area, counted: { path } });
}

export function useNewCommentEditor(
  workspace: WorkspaceId,
  surface: Surface,
): NewCommentEditor | undefined {
  return useCommentEditors(({ [workspace]: editor }) =>
    editor?.kind === "new" && editor.surface === surface ? editor : undefined,
  );
}

/** A new comment's text goes with its box to other lines, but stays with its file. */
export const typedScope = (workspace: WorkspaceId, editor: CommentEditor) =>
  `${workspace}:${editor.kind === "new" ? `in:${editor.path}` : editor.id}`;

/** A comment's text, until it is accepted. */
export const typed = remembered("comment.typed", z.nullable(z.string()), null);
