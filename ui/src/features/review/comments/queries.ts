import { useEffect } from "react";
import { reportFailure } from "../../../base/feedback/toasts";
import { subscriptions } from "../../../host/client/calls";
import { refresh, useHostQuery } from "../../../host/client/queries";
import type { Comment, Present, SnapshotId, WorkspaceId } from "../../../host/generated";
import { useChanges } from "../../../model/changes";
import type { Place } from "../../../model/place";
import { restoreCommentEditor } from "./editor";

const NONE: Comment[] = [];

export const isUnsent = ({ state }: Comment) => state === "draft" || state === "reopened";
export const isProposed = ({ state }: Comment) => state === "proposed";
export const isAnswered = ({ state }: Comment) => state === "answered" || state === "resolved";
/** Whether it is on a file or on the whole change, and not yet closed. */
export const isOverall = ({ line, state }: Comment) => line === 0 && state !== "closed";
/** Whether the review draws it, under a line or above the files. */
export const isOnShow = (comment: Comment) => comment.placed || isOverall(comment);

/** The snapshot that every pane shows. */
export function usePresent(workspace: WorkspaceId): Present | undefined {
  const changes = useChanges(workspace).data;
  return changes && { base: changes.base, snapshot: changes.snapshot };
}

/** The comments, placed in the diff between `sides`, or else in the files as they are. */
export function useComments(
  workspace: WorkspaceId,
  sides?: { from: SnapshotId; to: SnapshotId },
  held?: Present,
): Comment[] {
  const now = usePresent(workspace);
  const present = held ?? now;
  const { from = present?.base, to = present?.snapshot } = sides ?? {};
  const params = { workspace, present, from, to };
  return useHostQuery(`review:${workspace}`, "review.comments", params, !!present).data ?? NONE;
}

let marksUnderWay = 0;

/** Holds refreshes back until all Viewed marks are stored, since one would take the later off. */
export async function whileMarking(workspace: WorkspaceId, marking: Promise<unknown>) {
  marksUnderWay++;
  await marking.catch(reportFailure);
  if (--marksUnderWay === 0) refresh(`review:${workspace}`);
}

/** Keeps comments and Viewed marks current. */
export function FollowReview({ workspace: shown }: Place) {
  const workspace = shown?.id;
  useEffect(() => {
    if (!workspace) return undefined;
    restoreCommentEditor(workspace);
    const invalidate = () => marksUnderWay === 0 && refresh(`review:${workspace}`);
    return subscriptions.follow(
      { kind: "review", workspace },
      {
        start: invalidate,
        apply: (event) =>
          event.kind === "reviewChanged" && event.workspace === workspace && invalidate(),
        fail: reportFailure,
      },
    );
  }, [workspace]);
  return null;
}
