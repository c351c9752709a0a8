import { filesOf, useAnswer } from "../../host/client/queries";
import type { WorkspaceId } from "../../host/generated";
import { useSettled } from "../../model/settled";

export const useSpecTree = (workspace: WorkspaceId) =>
  useAnswer(filesOf(workspace), "spec.tree", { workspace });

export const useSpecReview = (workspace: WorkspaceId) =>
  useAnswer(filesOf(workspace), "spec.review", { workspace }, useSettled(workspace));
