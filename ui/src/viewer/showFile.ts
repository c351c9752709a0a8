import { create } from "zustand";
import type { AtPath, RelPath, WorkspaceId } from "../protocol/generated";
import { queries } from "../protocol/queries";
import { documentOnShow, showDocument, tabOf } from "../state/layout";
import { fileAt } from "./answers";
import { isDrawing } from "./ImageView";
import { topLineOf } from "./reading";

/** Where in a file to go. `columns` are UTF-16 units of the line; `anchor` names a heading. */
export interface Spot {
  line?: number;
  columns?: [from: number, to: number];
  anchor?: string;
}

/** The viewer of this file clears it once it has gone there. */
export const useSought = create<{ workspace: WorkspaceId; path: RelPath; spot: Spot } | null>(
  () => null,
);

export const tabOfFile = (path: RelPath) => tabOf({ kind: "file", argument: path });

export const fileToShow = (at: AtPath) =>
  fileAt(at, () => topLineOf(at) === 1 && !useSought.getState() && !isDrawing(at.path));

export function showFile(workspace: WorkspaceId, path: RelPath, at?: number | Spot): void {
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
