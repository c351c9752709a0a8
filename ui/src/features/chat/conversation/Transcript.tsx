import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, MessageSquare } from "lucide-react";
import { memo, type RefObject, useEffect, useLayoutEffect, useMemo, useState } from "react";
import { Button } from "../../../base/components/Button";
import { EmptyState } from "../../../base/components/EmptyState";
import { PaneError } from "../../../base/components/ErrorNotice";
import { Loading } from "../../../base/components/Spinner";
import { useFollowEnd } from "../../../base/components/useFollowEnd";
import type { Failure } from "../../../base/feedback/failure";
import { Markdown } from "../../../extension/views/markdown/Markdown";
import { subscriptions } from "../../../host/client/calls";
import type { ChatId, ChatSummary, Item } from "../../../host/generated";
import { useScrollTarget } from "../../../model/chats";
import { ActivityLine } from "./ActivityLine";
import styles from "./chat.module.css";
import { applyToLog, type Log } from "./log";
import { text } from "./messages";
import { RowView } from "./RowView";
import { resumableRow, rowsOf } from "./rows";
import { Tray } from "./Tray";

export function Transcript({ chat }: { chat: ChatSummary }) {
  const [failure, setFailure] = useState<Failure | null>(null);
  if (!failure) return <Followed chat={chat} onFail={setFailure} />;
  return (
    <div className={styles.transcript}>
      <PaneError failure={failure} onRetry={() => setFailure(null)} />
    </div>
  );
}

function Followed({ chat, onFail }: { chat: ChatSummary; onFail(failure: Failure): void }) {
  const log = useLog(chat.id, onFail);
  return (
    <>
      <div className={styles.transcript}>
        {!log ? (
          <Loading label={text.loading} />
        ) : log.items.length === 0 ? (
          <EmptyState icon={MessageSquare} title={text.emptyTitle} hint={text.emptyHint} />
        ) : (
          <Scroll chat={chat} log={log} />
        )}
      </div>
      {log && <Tray chat={chat} items={log.items} queued={log.queued} />}
    </>
  );
}

function useLog(chat: ChatId, fail: (failure: Failure) => void): Log | undefined {
  const [log, setLog] = useState<Log>();
  useEffect(
    () =>
      subscriptions.follow(
        { kind: "chat", chat },
        {
          start: (state) => state.kind === "chat" && setLog(state),
          apply(event) {
            if (event.kind !== "item" && event.kind !== "draft" && event.kind !== "queued") return;
            if (event.chat === chat) setLog((before) => before && applyToLog(before, event));
          },
          fail,
        },
      ),
    [chat, fail],
  );
  return log;
}

function Scroll({ chat, log }: { chat: ChatSummary; log: Log }) {
  const { scroller, away, toEnd, leave } = useFollowEnd();
  const [mounted, setMounted] = useState(false);
  useEffect(() => setMounted(true), []);
  const asked = log.items.findLast((item) => item.kind === "user" && item.author === "person")?.seq;
  useEffect(() => {
    if (asked !== undefined) toEnd();
  }, [asked, toEnd]);
  return (
    <>
      <div
        ref={scroller}
        className={styles.scroller}
        role="log"
        aria-label={text.transcript}
        aria-live="off"
      >
        <div className={styles.column}>
          {/* The rows measure against the scroller, whose ref is set only after its children's. */}
          {mounted && (
            <Rows
              chat={chat}
              items={log.items}
              scroller={scroller}
              away={away}
              leaveEnd={leave}
              toEnd={toEnd}
            />
          )}
          {log.draft.blocks.length > 0 && (
            <div className={styles.row}>
              <Markdown blocks={log.draft.blocks} streaming />
            </div>
          )}
          <ActivityLine chat={chat} activity={log.draft.activity} />
        </div>
      </div>
      {away && (
        <Button className={styles.toEnd} icon={ArrowDown} onClick={toEnd}>
          {text.toEnd}
        </Button>
      )}
    </>
  );
}

const ROW_GUESS = 48;

const Rows = memo(function Rows(props: {
  chat: ChatSummary;
  items: Item[];
  scroller: RefObject<HTMLDivElement | null>;
  away: boolean;
  leaveEnd(): void;
  toEnd(): void;
}) {
  const rows = useMemo(() => rowsOf(props.items), [props.items]);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => props.scroller.current,
    getItemKey: (index) => rows[index]?.key ?? index,
    estimateSize: () => ROW_GUESS,
    // A chat opens at its end, so its first rows are never drawn on the way there.
    initialOffset: () => Math.max(0, rows.length * ROW_GUESS - innerHeight),
    overscan: 8,
  });
  // The list has just scrolled to its own last row, and a streaming reply may follow that.
  const { toEnd } = props;
  useLayoutEffect(() => toEnd(), [toEnd]);
  // While the end is followed, a correction for a row above would only pull away from it.
  virtual.shouldAdjustScrollPositionOnItemSizeChange = props.away ? undefined : () => false;
  const target = useScrollTarget(({ chat, seq }) => (chat === props.chat.id ? seq : undefined));
  const [found, setFound] = useState<string>();
  useEffect(() => {
    if (target === undefined) return;
    useScrollTarget.setState({}, true);
    const index = rows.findIndex((row) => row.seq >= target && row.kind !== "steps");
    if (index < 0) return;
    props.leaveEnd();
    virtual.scrollToIndex(index, { align: "center" });
    setFound(rows[index]?.key);
  }, [target, rows, virtual, props.leaveEnd]);
  const resumable = resumableRow(rows, props.chat.stuck);
  const visible = virtual.getVirtualItems();
  // The rows stay in the flow, so that one that grows never overlaps the next, even for a frame.
  const spacing = {
    paddingTop: visible[0]?.start ?? 0,
    paddingBottom: virtual.getTotalSize() - (visible.at(-1)?.end ?? 0),
  };
  return (
    <div style={spacing}>
      {visible.map(({ index, key }) => {
        const row = rows[index];
        return (
          <div
            key={key}
            ref={virtual.measureElement}
            data-index={index}
            data-found={key === found}
            onAnimationEnd={({ target, currentTarget }) =>
              target === currentTarget && setFound(undefined)
            }
            className={styles.row}
          >
            {row && (
              <RowView
                row={row}
                chat={props.chat}
                last={index === rows.length - 1}
                resumable={row === resumable}
              />
            )}
          </div>
        );
      })}
    </div>
  );
});
