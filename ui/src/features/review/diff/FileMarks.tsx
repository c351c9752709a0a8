import { Check, MessageSquare, Minus } from "lucide-react";
import type { Viewed } from "../../../host/generated";
import styles from "./marks.module.css";
import { text } from "./messages";

export function CommentCount({ count }: { count: number }) {
  if (count === 0) return null;
  return (
    <span className={styles.commentCount} role="img" aria-label={text.comments(count)}>
      <MessageSquare aria-hidden />
      {count}
    </span>
  );
}

/** The Viewed mark on a file's row in a list. */
export function ViewedMark({ viewed }: { viewed: Viewed }) {
  if (viewed === "no") return null;
  const label = { yes: text.viewed, partly: text.partly, stale: text.stale }[viewed];
  return (
    <span className={styles.mark} data-viewed={viewed} role="img" aria-label={label} title={label}>
      {viewed === "yes" && <Check aria-hidden />}
      {viewed === "partly" && <Minus aria-hidden />}
    </span>
  );
}
