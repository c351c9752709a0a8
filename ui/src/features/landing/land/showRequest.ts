import type { WorkspaceId } from "../../../host/generated";
import { showDocument } from "../../../model/layout";

export const REQUEST = "request";

export const showRequest = (workspace: WorkspaceId) =>
  showDocument(workspace, { kind: REQUEST, argument: "" });
