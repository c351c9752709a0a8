// What is reviewed, and how it is drawn.
import { useEffect } from "react";
import * as z from "zod/mini";
import { useHostQuery } from "../../../host/client/queries";
import type { ReviewScope, WorkspaceId } from "../../../host/generated";
import { useChanges } from "../../../model/changes";
import { useOverview } from "../../../model/overview";
import { remembered } from "../../../model/remembered";
import { useNewCommentEditor } from "../comments/editor";
import { usePresent } from "../comments/queries";

const scopes = z.union([
  z.object({ kind: z.enum(["everything", "sinceLooked", "lastTurn", "uncommitted"]) }),
  z.object({ kind: z.literal("turn"), chat: z.string(), seq: z.number() }),
  z.object({ kind: z.literal("step"), number: z.number() }),
  z.object({ kind: z.literal("against"), workspace: z.string() }),
  z.object({ kind: z.literal("commit"), commit: z.string() }),
]);

/** The default scope: all that would land. */
export const EVERYTHING: ReviewScope = { kind: "everything" };

export const scope = remembered<ReviewScope>("review.scope", scopes, EVERYTHING);
export const split = remembered("review.split", z.boolean(), false);
export const ignoreWhitespace = remembered("review.ignoreWhitespace", z.boolean(), false);

/** The files in the chosen scope. The review and the list of changes share this answer. */
export function useReview(workspace: WorkspaceId) {
  const now = usePresent(workspace);
  const present = useNewCommentEditor(workspace, "review")?.held ?? now;
  const chosen = scope.useValue(workspace);
  const params = { workspace, scope: chosen, present };
  const query = useHostQuery(`review:${workspace}`, "review.files", params, !!present);
  // A commit, the end of a turn or a rival's work moves these, and changes no snapshot here.
  const moves = chosen.kind === "uncommitted" || chosen.kind === "lastTurn";
  const changes = useChanges(workspace);
  const rival = useOverview(({ workspaces }) =>
    chosen.kind === "against" ? workspaces[chosen.workspace]?.updatedAt : undefined,
  );
  const asked = rival ?? (moves ? changes.dataUpdatedAt : 0);
  const { refetch } = query;
  useEffect(() => {
    if (asked > 0) void refetch({ cancelRefetch: false });
  }, [asked, refetch]);
  // A plan's steps go when they land.
  const isGone = chosen.kind === "step" && query.error?.code === "notFound";
  useEffect(() => {
    if (isGone) scope.set(EVERYTHING, workspace);
  }, [isGone, workspace]);
  return query;
}
