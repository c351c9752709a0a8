// Keeps what is being read where it is: when files come or go above it, and through a reload.
import type { Virtualizer } from "@tanstack/react-virtual";
import { useEffect, useLayoutEffect, useRef } from "react";
import * as z from "zod/mini";
import type { ReviewFile, WorkspaceId } from "../../../host/generated";
import { remembered } from "../../../model/remembered";
import { readerOf } from "../reading/reader";

/** The file at the top of the view, and how far into it that is. */
const place = z.nullable(z.object({ path: z.string(), offset: z.number() }));
const kept = remembered("review.place", place, null);
const SETTLE_MS = 300;

export function useKeptPlace(
  workspace: WorkspaceId,
  virtual: Virtualizer<HTMLElement, Element>,
  files: ReviewFile[],
  aboveHeight: number,
): void {
  const scroller = virtual.options.getScrollElement();
  const now = useRef(kept.get(workspace));
  useEffect(() => {
    let saving: ReturnType<typeof setTimeout> | undefined;
    function onScroll() {
      const top = scroller?.scrollTop ?? 0;
      const item = top > 0 ? virtual.getVirtualItemForOffset(top) : undefined;
      now.current = item ? { path: String(item.key), offset: top - item.start } : null;
      clearTimeout(saving);
      saving = setTimeout(() => kept.set(now.current, workspace), SETTLE_MS);
    }
    scroller?.addEventListener("scroll", onScroll, { passive: true });
    return () => scroller?.removeEventListener("scroll", onScroll);
  }, [workspace, scroller, virtual]);

  const order = files.map(({ path }) => path).join("\n");
  // biome-ignore lint/correctness/useExhaustiveDependencies: these are what moves a file in the scroll
  useLayoutEffect(() => {
    const { path, offset = 0 } = now.current ?? {};
    const item = virtual.measurementsCache.find(({ key }) => key === path);
    if (scroller && item && !readerOf(workspace).getState().seek)
      scroller.scrollTop = item.start + offset;
  }, [order, aboveHeight, scroller]);
}
