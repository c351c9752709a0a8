import { defaultRangeExtractor, type Range, useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, use, useCallback, useEffect, useMemo, useState } from "react";
import type { Comment, Review, WorkspaceId } from "../../../host/generated";
import { useNewCommentEditor } from "../comments/editor";
import { fold, isFolded, readerOf, scrollTo, useReader } from "../reading/reader";
import { FileSection, guessHeight } from "./FileSection";
import { Scroller } from "./NearView";
import styles from "./review.module.css";
import { useKeptPlace } from "./useKeptPlace";

const NO_COMMENTS: Comment[] = [];
/** The files in view get this long to themselves, before their neighbours are drawn. */
const HEAD_START_MS = 400;

/** The one scroll. Only the files near the view, and the one with the cursor, are drawn. */
export function Files(props: {
  workspace: WorkspaceId;
  review: Review;
  comments: Comment[];
  /** It is the answer for the chosen scope, and not the one before. */
  settled: boolean;
  /** It ends in the files as they are now. */
  current: boolean;
  /** What scrolls along above the first file. */
  above: ReactNode;
}) {
  const { workspace, review, comments, settled } = props;
  const { files } = review;
  const scroller = use(Scroller);
  const folds = useReader(workspace, (reader) => reader.folds);
  const cursor = useReader(workspace, (reader) => reader.cursor);
  const seek = useReader(workspace, (reader) => reader.seek);
  const editor = useNewCommentEditor(workspace, "review");
  const byPath = useMemo(() => {
    const groups = new Map<string, Comment[]>();
    for (const it of comments) groups.set(it.path, [...(groups.get(it.path) ?? []), it]);
    return groups;
  }, [comments]);
  const folded = useMemo(
    () => files.map((file) => isFolded(file, { folds, comments: byPath.get(file.path) ?? [] })),
    [files, folds, byPath],
  );

  const [overscan, setOverscan] = useState(0);
  useEffect(() => {
    const timer = setTimeout(setOverscan, HEAD_START_MS, 2);
    return () => clearTimeout(timer);
  }, []);

  const [aboveHeight, setAboveHeight] = useState(0);
  const measureAbove = useCallback((element: HTMLDivElement) => {
    const observer = new ResizeObserver(() => setAboveHeight(element.offsetHeight));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const atCursor = files.findIndex(({ path }) => path === cursor?.path);
  const atBox = files.findIndex(({ path }) => path === editor?.path);
  const virtual = useVirtualizer({
    count: files.length,
    getScrollElement: () => scroller,
    getItemKey: useCallback((index: number) => files[index]?.path ?? index, [files]),
    estimateSize: (index) => guessHeight(folded[index] ? undefined : files[index]),
    overscan,
    scrollMargin: aboveHeight,
    rangeExtractor: useCallback(
      (range: Range) => {
        const kept = [atCursor, atBox].filter((index) => index >= 0);
        return [...new Set([...defaultRangeExtractor(range), ...kept])].sort((a, b) => a - b);
      },
      [atCursor, atBox],
    ),
  });
  // The file at the top grows when a box opens in it, which must not scroll it.
  virtual.shouldAdjustScrollPositionOnItemSizeChange = (item) =>
    item.end <= (scroller?.scrollTop ?? 0);

  useKeptPlace(workspace, virtual, files, aboveHeight);

  const { startIndex = 0, endIndex = 0 } = virtual.range ?? {};
  const reading = files[atCursor >= startIndex && atCursor <= endIndex ? atCursor : startIndex];
  useEffect(() => readerOf(workspace).setState({ reading: reading?.path }), [workspace, reading]);

  // A line is sought by the file that draws it.
  const header = virtual.getVirtualItems().find(({ index }) => index === atCursor)?.key;
  useEffect(() => {
    if (!seek || !settled || !scroller) return;
    const file = files[atCursor];
    if (file && cursor?.spot) {
      if (folded[atCursor]) fold(workspace, file, false);
      return;
    }
    if (file && header === undefined) return;
    const top = scroller.querySelector(`[data-index="${atCursor}"] [data-top]`);
    if (top) scrollTo(top, seek);
    readerOf(workspace).setState({ seek: undefined });
  }, [workspace, seek, settled, scroller, files, atCursor, cursor, folded, header]);

  return (
    <>
      <div ref={measureAbove}>{props.above}</div>
      <div className={styles.files} style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index, key, start }) => {
          const file = files[index];
          return (
            // Placed by `top`: a transform would carry the sticky header along with it.
            <div
              key={key}
              ref={virtual.measureElement}
              data-index={index}
              className={styles.slot}
              style={{ top: start - aboveHeight }}
            >
              <div className={styles.top} data-top />
              {file && (
                <FileSection
                  workspace={workspace}
                  file={file}
                  from={review.from}
                  to={review.to}
                  current={props.current}
                  comments={byPath.get(file.path) ?? NO_COMMENTS}
                  folded={folded[index] ?? false}
                />
              )}
            </div>
          );
        })}
      </div>
    </>
  );
}
