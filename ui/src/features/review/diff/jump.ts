// The ways into the review.

import type { Comment, RelPath, ReviewScope, WorkspaceId } from "../../../host/generated";
import { showPane, useShown } from "../../../model/layout";
import { closeCommentEditor, useCommentEditors } from "../comments/editor";
import { endOf, moveTo, readerOf, useReader } from "../reading/reader";
import { EVERYTHING, scope } from "../reading/scope";

/** Where the review's keys work. */
export const IN_REVIEW = "[data-review]";

export function chooseScope(workspace: WorkspaceId, chosen: ReviewScope): void {
  if (JSON.stringify(chosen) === JSON.stringify(scope.get(workspace))) return;
  // Its lines belong to the diff that goes. Its text comes back with the next box.
  if (useCommentEditors.getState()[workspace]?.surface === "review") closeCommentEditor(workspace);
  readerOf(workspace).setState({ cursor: undefined, revealed: {}, chapter: undefined });
  readerOf(workspace).getState().scroller?.scrollTo({ top: 0 });
  scope.set(chosen, workspace);
}

/** Shows the review in the scope that it has. */
export function resumeReview(workspace: WorkspaceId, path?: RelPath): void {
  if (path !== undefined) moveTo(workspace, { path }, "start");
  readerOf(workspace).setState({ wantsFocus: true });
  showPane(workspace, "centre", "review");
}

export function showReview(workspace: WorkspaceId, path?: RelPath, within = EVERYTHING): void {
  chooseScope(workspace, within);
  resumeReview(workspace, path);
}

export function showComment(workspace: WorkspaceId, comment: Comment): void {
  showReview(workspace);
  moveTo(workspace, { path: comment.path, spot: endOf(comment) }, "center");
}

/** The file that the person is reading, while the review is shown. */
export function useReading(workspace: WorkspaceId): RelPath | undefined {
  const path = useReader(workspace, ({ reading }) => reading);
  return useShown(workspace, "review") ? path : undefined;
}
