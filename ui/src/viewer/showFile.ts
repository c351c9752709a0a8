import type { RelPath, WorkspaceId } from "../protocol/generated";
import { showDocument } from "../state/layout";

export function showFile(workspace: WorkspaceId, path: RelPath): void {
  showDocument(workspace, { kind: "file", argument: path });
}
