import { create } from "zustand";
import type { FileSpot } from "../../../extension/api";
import { queries } from "../../../host/client/queries";
import type { AtPath, RelPath, WorkspaceId } from "../../../host/generated";
import { documentOnShow, showDocument, tabOf } from "../../../model/layout";
import { fileAt } from "./answers";
import { isDrawing } from "./ImageView";
import { topLineOf } from "./reading";

/** The viewer of this file clears it once it has gone there. */
export const useSought = create<{ workspace: WorkspaceId; path: RelPath; spot: FileSpot } | null>(
  () => null,
);

export const tabOfFile = (path: RelPath) => tabOf({ kind: "file", argument: path });

export const fileToShow = (at: AtPath) =>
  fileAt(at, () => topLineOf(at) === 1 && !useSought.getState() && !isDrawing(at.path));

export function showFile(workspace: WorkspaceId, path: RelPath, at?: number | FileSpot): void {
  const spot = typeof at === "number" ? { line: at } : at;
  useSought.setState(spot ? { workspace, path, spot } : null, true);
  // The host reads it while its tab is being drawn.
  void queries.prefetchQuery(fileToShow({ workspace, path }));
  showDocument(workspace, { kind: "file", argument: path });
}

export function fileOnShow(workspace: WorkspaceId): RelPath | undefined {
  const shown = documentOnShow(workspace);
  return shown?.kind === "file" ? shown.argument : undefined;
}
