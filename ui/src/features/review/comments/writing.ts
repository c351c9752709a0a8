// The comment box that is open. A workspace has one at a time.
import * as z from "zod/mini";
import { create } from "zustand";
import type { Lines, Present, RelPath, SnapshotId, WorkspaceId } from "../../../host/generated";
import { remembered } from "../../../model/remembered";

/** A comment can be on show in all three at once. */
export type Surface = "review" | "file" | "list";

export interface NewWriting {
  kind: "new";
  surface: Surface;
  path: RelPath;
  lines: Lines;
  /** Where those lines are counted. On the old side, a renamed file has another path. */
  counted: { path: RelPath; snapshot?: SnapshotId };
  /** The review stays on this meanwhile, so that the code cannot move from under the box. */
  held?: Present;
}

export type Writing = NewWriting | { kind: "reply"; surface: Surface; id: number };

export const useWritings = create<Record<WorkspaceId, Writing | undefined>>(() => ({}));

export function startWriting(workspace: WorkspaceId, writing: Writing): void {
  useWritings.setState({ [workspace]: writing });
}

export function stopWriting(workspace: WorkspaceId): void {
  useWritings.setState({ [workspace]: undefined });
}

export function useNewWriting(workspace: WorkspaceId, surface: Surface): NewWriting | undefined {
  return useWritings(({ [workspace]: writing }) =>
    writing?.kind === "new" && writing.surface === surface ? writing : undefined,
  );
}

/** Typed and not yet accepted. A new comment's text goes with the box to other lines. */
export const typed = remembered("comment.typed", z.nullable(z.string()), null);
