import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown } from "lucide-react";
import { memo, type RefObject, useEffect, useMemo, useState } from "react";
import { Button } from "../components/Button";
import { PaneError } from "../components/ErrorNotice";
import { Loading } from "../components/Spinner";
import { Markdown } from "../markdown/Markdown";
import type { Failure } from "../protocol/failure";
import type { ChatId, ChatSummary, Item } from "../protocol/generated";
import { subscriptions } from "../protocol/host";
import { ActivityLine } from "./ActivityLine";
import styles from "./chat.module.css";
import { applyToLog, type Log } from "./log";
import { text } from "./messages";
import { ReceiptCard } from "./ReceiptCard";
import { type Row, rowsOf } from "./rows";
import { Steps } from "./Steps";
import { useFollowEnd } from "./useFollowEnd";

export function Transcript({ chat }: { chat: ChatSummary }) {
  const [failure, setFailure] = useState<Failure | null>(null);
  return (
    <div className={styles.transcript}>
      {failure ? (
        <PaneError failure={failure} onRetry={() => setFailure(null)} />
      ) : (
        <Followed chat={chat} onFail={setFailure} />
      )}
    </div>
  );
}

function Followed({ chat, onFail }: { chat: ChatSummary; onFail(failure: Failure): void }) {
  const log = useLog(chat.id, onFail);
  return log ? <Scroll chat={chat} log={log} /> : <Loading label={text.loading} />;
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
            if ((event.kind === "item" || event.kind === "draft") && event.chat === chat) {
              setLog((before) => before && applyToLog(before, event));
            }
          },
          fail,
        },
      ),
    [chat, fail],
  );
  return log;
}

function Scroll({ chat, log }: { chat: ChatSummary; log: Log }) {
  const { scroller, away, toEnd } = useFollowEnd();
  const [mounted, setMounted] = useState(false);
  useEffect(() => setMounted(true), []);
  const asked = log.items.findLast((item) => item.kind === "user")?.seq;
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
          {mounted && <Rows chat={chat} items={log.items} scroller={scroller} />}
          {log.draft.blocks.length > 0 && (
            <div className={styles.row}>
              <Markdown blocks={log.draft.blocks} />
            </div>
          )}
          <ActivityLine state={chat.state} activity={log.draft.activity} />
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

const ROW_GUESS = 80;

const Rows = memo(function Rows(props: {
  chat: ChatSummary;
  items: Item[];
  scroller: RefObject<HTMLDivElement | null>;
}) {
  const rows = useMemo(() => rowsOf(props.items), [props.items]);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => props.scroller.current,
    getItemKey: (index) => rows[index]?.key ?? index,
    estimateSize: () => ROW_GUESS,
    overscan: 8,
  });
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
          <div key={key} ref={virtual.measureElement} data-index={index} className={styles.row}>
            {row && <RowView row={row} chat={props.chat} last={index === rows.length - 1} />}
          </div>
        );
      })}
    </div>
  );
});

function RowView({ row, chat, last }: { row: Row; chat: ChatSummary; last: boolean }) {
  const resting = chat.state.kind === "resting";
  switch (row.kind) {
    case "user":
      return (
        <article className={styles.user} aria-label={text.you}>
          {row.text}
        </article>
      );
    case "prose":
      return <Markdown blocks={row.blocks} />;
    case "steps":
      return <Steps chat={chat.id} id={row.key} steps={row.steps} live={last && !resting} />;
    case "receipt":
      return <ReceiptCard receipt={row.receipt} resumable={last && resting} />;
  }
}
