import { filesOf, useHostQuery } from "../../host/client/queries";
import type { WorkspaceId } from "../../host/generated";
import { useSettled } from "../../model/settled";

export const useSpecTree = (workspace: WorkspaceId) =>
  useHostQuery(filesOf(workspace), "spec.tree", { workspace });

export const useSpecReview = (workspace: WorkspaceId) =>
  useHostQuery(filesOf(workspace), "spec.review", { workspace }, useSettled(workspace));
