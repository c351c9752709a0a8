import * as z from "zod/mini";
import { create } from "zustand";
import type { RelPath, WorkspaceId } from "../../../host/generated";
import { showPane } from "../../../model/layout";
import { remembered } from "../../../model/remembered";
import { foldersAbove } from "./above";

export const openFolders = remembered("folders", z.array(z.string()), []);

/** Where the tree's cursor is to go. The tree clears it. */
export const useRevealed = create<RelPath | null>(() => null);

export function openAll(workspace: WorkspaceId, folders: RelPath[]): void {
  openFolders.set([...new Set([...openFolders.get(workspace), ...folders])], workspace);
}

export function revealFolder(workspace: WorkspaceId, path: RelPath): void {
  if (path) openAll(workspace, [...foldersAbove(path), path]);
  useRevealed.setState(path, true);
  showPane(workspace, "side", "files");
}
