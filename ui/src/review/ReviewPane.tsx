import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useEffect, useState } from "react";
import type { InWorkspace } from "../app/parts";
import { WithChanges } from "../changes/WithChanges";
import type { Changes, RelPath, WorkspaceId } from "../protocol/generated";
import { FileSection, guessHeight } from "./FileSection";
import { useJump, useTopFile } from "./jump";
import { text } from "./messages";
import { Scroller } from "./NearView";
import styles from "./review.module.css";

export function ReviewPane({ workspace }: InWorkspace) {
  return (
    <WithChanges workspace={workspace}>
      {(changes) => <Files workspace={workspace.id} changes={changes} />}
    </WithChanges>
  );
}

function Files({ workspace, changes }: { workspace: WorkspaceId; changes: Changes }) {
  const { files } = changes;
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const [folded, setFolded] = useState<ReadonlySet<RelPath>>(new Set());
  const virtual = useVirtualizer({
    count: files.length,
    getScrollElement: () => scroller,
    getItemKey: useCallback((index: number) => files[index]?.path ?? index, [files]),
    estimateSize: (index) => guessHeight(files[index]),
    overscan: 2,
  });

  const setFold = useCallback((path: RelPath, fold: boolean) => {
    setFolded(
      (before) => new Set(fold ? [...before, path] : [...before].filter((each) => each !== path)),
    );
  }, []);

  const jump = useJump((jumps) => jumps[workspace]);
  const top = files[virtual.range?.startIndex ?? 0]?.path;
  useEffect(() => useTopFile.setState({ [workspace]: top }), [workspace, top]);
  useEffect(() => {
    if (jump === undefined || !scroller) return;
    const index = files.findIndex((file) => file.path === jump);
    if (index >= 0) {
      setFold(jump, false);
      virtual.scrollToIndex(index, { align: "start" });
      // One of the last files may not be able to reach the top.
      useTopFile.setState({ [workspace]: jump });
    }
    useJump.setState({ [workspace]: undefined });
  }, [jump, scroller, files, virtual, workspace, setFold]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls only what it can focus
    <section ref={setScroller} className={styles.review} aria-label={text.review} tabIndex={0}>
      <Scroller value={scroller}>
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
                style={{ top: start }}
              >
                {file && (
                  <FileSection
                    workspace={workspace}
                    file={file}
                    from={changes.base}
                    to={changes.snapshot}
                    folded={folded.has(file.path)}
                    onFold={setFold}
                  />
                )}
              </div>
            );
          })}
        </div>
      </Scroller>
    </section>
  );
}
