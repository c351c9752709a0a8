import { create } from "zustand";
import type { RelPath, WorkspaceId } from "../protocol/generated";
import { activeTab, showPane } from "../state/layout";

type PathIn = Record<WorkspaceId, RelPath | undefined>;

/** The file that the review is asked to scroll to; it clears this once it has. */
export const useJump = create<PathIn>(() => ({}));

/** The file at the top of the review. */
export const useTopFile = create<PathIn>(() => ({}));

export function showReview(workspace: WorkspaceId, path?: RelPath): void {
  useJump.setState({ [workspace]: path });
  showPane(workspace, "centre", "review");
}

/** The file that the person is reading, while the review is on show. */
export function useReading(workspace: WorkspaceId): RelPath | undefined {
  const path = useTopFile((top) => top[workspace]);
  return activeTab.centre.useValue(workspace) === "review" ? path : undefined;
}
