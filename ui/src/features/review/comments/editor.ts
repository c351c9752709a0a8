// The comment box that is open. A workspace has one at a time.
import * as z from "zod/mini";
import { create } from "zustand";
import type { Lines, Present, RelPath, SnapshotId, WorkspaceId } from "../../../host/generated";
import { remembered } from "../../../model/remembered";

/** A place that shows comments. One comment can be in all of them at once. */
export type Surface = "review" | "file" | "list" | "request";

export interface NewCommentEditor {
  kind: "new";
  surface: Surface;
  path: RelPath;
  lines: Lines;
  /** Where those lines are counted. On the old side, a renamed file has another path. */
  counted: { path: RelPath; snapshot?: SnapshotId };
  /** The review stays on this meanwhile, so that the code cannot move from under the box. */
  held?: Present;
}

export type CommentEditor = NewCommentEditor | { kind: "reply"; surface: Surface; id: number };

export const useCommentEditors = create<Record<WorkspaceId, CommentEditor | undefined>>(() => ({}));

export function openCommentEditor(workspace: WorkspaceId, editor: CommentEditor): void {
  useCommentEditors.setState({ [workspace]: editor });
}

export function closeCommentEditor(workspace: WorkspaceId): void {
  useCommentEditors.setState({ [workspace]: undefined });
}

export function useNewCommentEditor(
  workspace: WorkspaceId,
  surface: Surface,
): NewCommentEditor | undefined {
  return useCommentEditors(({ [workspace]: editor }) =>
    editor?.kind === "new" && editor.surface === surface ? editor : undefined,
  );
}

/** A comment's text, until it is accepted. A new comment's goes with its box to other lines. */
export const typed = remembered("comment.typed", z.nullable(z.string()), null);
