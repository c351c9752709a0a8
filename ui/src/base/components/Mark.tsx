import type { LucideIcon } from "lucide-react";
import styles from "./mark.module.css";
import { Spinner } from "./Spinner";

/** A state, shown as a shape and a word. */
export interface Mark {
  /** None while something runs. */
  icon?: LucideIcon;
  tone?: "good" | "warning" | "bad";
  word: string;
  tip?: string;
}

export function MarkView({ icon: Icon, tone, word, tip }: Mark) {
  return (
    <span className={styles.mark} data-status-mark data-tone={tone} title={tip}>
      {Icon ? <Icon aria-hidden /> : <Spinner />}
      <span className="truncate">{word}</span>
    </span>
  );
}
