import type { WorkspaceId } from "../protocol/generated";
import { showDocument } from "../state/layout";

export const COMPARISON = "attempts";

export const showAttempts = (workspace: WorkspaceId) =>
  showDocument(workspace, { kind: COMPARISON, argument: "" });
