// Which chapter of the tour is shown.
import { useEffect } from "react";
import { useHostQuery } from "../../../host/client/queries";
import type { Chapter, WorkspaceId } from "../../../host/generated";
import { readerOf, useReader } from "../reading/reader";
import { useReview } from "../reading/scope";

/** How many chapters each workspace's tour was last seen to have, for the commands. */
const lengths = new Map<WorkspaceId, number>();

const nameOf = ({ kind, title }: Chapter) => `${kind}:${title}`;

/** The chapters and the one that is shown, while the tour is on and they are known. */
export function useTour(workspace: WorkspaceId): { chapters: Chapter[]; at: number } | undefined {
  const chapter = useReader(workspace, (reader) => reader.chapter);
  const { from, to } = useReview(workspace).data ?? {};
  const isOn = chapter !== undefined && to !== undefined;
  const known = useHostQuery("fixed", "review.tour", { workspace, from, to }, isOn).data;
  const chapters = (isOn && known?.chapters) || [];
  const named = chapters.findIndex((it) => nameOf(it) === chapter?.name);
  const at = named >= 0 ? named : Math.min(chapter?.nth ?? 0, chapters.length - 1);
  const name = chapters[at] && nameOf(chapters[at]);
  useEffect(() => {
    if (name && (chapter?.name !== name || chapter.nth !== at))
      readerOf(workspace).setState({ chapter: { nth: at, name } });
  }, [workspace, chapter, at, name]);
  if (!name) return undefined;
  lengths.set(workspace, chapters.length);
  return { chapters, at };
}

export function setChapter(workspace: WorkspaceId, nth: number | undefined): void {
  const chapter = nth === undefined ? undefined : { nth };
  readerOf(workspace).setState({ chapter, doneInChapter: {} });
}

export function showChapter(workspace: WorkspaceId, nth: number | undefined): void {
  setChapter(workspace, nth);
  readerOf(workspace).setState({ cursor: undefined, seek: undefined, wantsFocus: true });
  readerOf(workspace).getState().scroller?.scrollTo({ top: 0 });
}

export function toggleTour(workspace: WorkspaceId): void {
  showChapter(workspace, readerOf(workspace).getState().chapter === undefined ? 0 : undefined);
}

export function turnChapter(workspace: WorkspaceId, by: 1 | -1): void {
  const next = (readerOf(workspace).getState().chapter?.nth ?? -1) + by;
  if (next >= 0 && next < (lengths.get(workspace) ?? 1)) showChapter(workspace, next);
}
