import { create } from "zustand";
import type { FileSpot } from "../../../extension/api";
import { queries } from "../../../host/client/queries";
import type { AtPath, RelPath, WorkspaceId } from "../../../host/generated";
import { currentDocument, showDocument, tabOf } from "../../../model/layout";
import { isDrawing } from "./ImageView";
import { fileAt } from "./queries";
import { topLineOf } from "./reading";

/** Where a file's viewer is to scroll. It clears this once it is there. */
export const useScrollTarget = create<{
  workspace: WorkspaceId;
  path: RelPath;
  spot: FileSpot;
} | null>(() => null);

export const tabOfFile = (path: RelPath) => tabOf({ kind: "file", argument: path });

export const fileToShow = (at: AtPath) =>
  fileAt(at, () => topLineOf(at) === 1 && !useScrollTarget.getState() && !isDrawing(at.path));

export function showFile(workspace: WorkspaceId, path: RelPath, at?: number | FileSpot): void {
  const spot = typeof at === "number" ? { line: at } : at;
  useScrollTarget.setState(spot ? { workspace, path, spot } : null, true);
  // The host reads it while its tab is being drawn.
  void queries.prefetchQuery(fileToShow({ workspace, path }));
  showDocument(workspace, { kind: "file", argument: path });
}

export function currentFile(workspace: WorkspaceId): RelPath | undefined {
  const shown = currentDocument(workspace);
  return shown?.kind === "file" ? shown.argument : undefined;
}
