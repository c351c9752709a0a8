// Which chapter of the tour is shown.
import { useHostQuery } from "../../../host/client/queries";
import type { Chapter, WorkspaceId } from "../../../host/generated";
import { readerOf, useReader } from "../diff/reader";
import { useReview } from "../diff/scope";

/** How many chapters each workspace's tour was last seen to have, for the commands. */
const lengths = new Map<WorkspaceId, number>();

/** The chapters and the one that is shown, while the tour is on and they are known. */
export function useTour(workspace: WorkspaceId): { chapters: Chapter[]; at: number } | undefined {
  const chapter = useReader(workspace, (reader) => reader.chapter);
  const { from, to } = useReview(workspace).data ?? {};
  const isOn = chapter !== undefined && to !== undefined;
  const chapters = useHostQuery("fixed", "review.tour", { workspace, from, to }, isOn).data
    ?.chapters;
  if (!isOn || !chapters?.length) return undefined;
  lengths.set(workspace, chapters.length);
  return { chapters, at: Math.min(chapter, chapters.length - 1) };
}

export function showChapter(workspace: WorkspaceId, chapter: number | undefined): void {
  readerOf(workspace).setState({ chapter, cursor: undefined, seek: undefined, wantsFocus: true });
  readerOf(workspace).getState().scroller?.scrollTo({ top: 0 });
}

export function toggleTour(workspace: WorkspaceId): void {
  showChapter(workspace, readerOf(workspace).getState().chapter === undefined ? 0 : undefined);
}

export function turnChapter(workspace: WorkspaceId, by: 1 | -1): void {
  const next = (readerOf(workspace).getState().chapter ?? -1) + by;
  if (next >= 0 && next < (lengths.get(workspace) ?? 1)) showChapter(workspace, next);
}
