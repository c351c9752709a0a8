import type { WorkspaceId } from "../protocol/generated";
import { filesOf, useAnswer } from "../protocol/queries";
import { useSettled } from "../state/settled";

export const useSpecTree = (workspace: WorkspaceId) =>
  useAnswer(filesOf(workspace), "spec.tree", { workspace });

export const useSpecReview = (workspace: WorkspaceId) =>
  useAnswer(filesOf(workspace), "spec.review", { workspace }, useSettled(workspace));
