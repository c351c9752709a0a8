import type { WorkspaceId } from "../../../host/generated";
import { showDocument } from "../../../model/layout";

export const COMPARISON = "attempts";

export const showAttempts = (workspace: WorkspaceId) =>
  showDocument(workspace, { kind: COMPARISON, argument: "" });
