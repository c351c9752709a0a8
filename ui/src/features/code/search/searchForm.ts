import * as z from "zod/mini";
import type { RelPath, WorkspaceId } from "../../../host/generated";
import { showPane } from "../../../model/layout";
import { remembered } from "../../../model/remembered";

const shape = z.object({
  query: z.string(),
  files: z.string(),
  caseSensitive: z.boolean(),
  wholeWord: z.boolean(),
  regexp: z.boolean(),
});
export type SearchForm = z.infer<typeof shape>;

/** What is in a workspace's search fields. */
export const searchForm = remembered("search", shape, {
  query: "",
  files: "",
  caseSensitive: false,
  wholeWord: false,
  regexp: false,
});

export function showSearch(workspace: WorkspaceId, change: Partial<SearchForm> = {}): void {
  searchForm.set({ ...searchForm.get(workspace), ...change }, workspace);
  showPane(workspace, "side", "search");
}

export function searchIn(workspace: WorkspaceId, folder: RelPath): void {
  // A comma or a wildcard in the folder's name must not act as one.
  showSearch(workspace, { files: folder && `/${folder.replace(/[,*[\]{}\\]/g, "?")}` });
}
