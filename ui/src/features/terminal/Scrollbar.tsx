import type { PointerEvent } from "react";
import type { TerminalId } from "../../host/generated";
import { give } from "./input";
import styles from "./screen.module.css";
import type { Screen } from "./useScreen";

/**
 * A scrollbar of our own. The scrollback stays in the host, so there is nothing here for the
 * browser's own to scroll.
 */
export function Scrollbar({ terminal, screen }: { terminal: TerminalId; screen: Screen }) {
  const { history, scrolled, rows } = screen;
  if (history === 0) return null;
  function scrollTo(event: PointerEvent<HTMLElement>) {
    if (event.buttons !== 1) return;
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    const { top, height } = event.currentTarget.getBoundingClientRect();
    const thumb = event.currentTarget.firstElementChild?.clientHeight ?? 0;
    const down = (event.clientY - top - thumb / 2) / Math.max(1, height - thumb);
    give(terminal, { kind: "scrollTo", scrolled: Math.max(0, Math.round(history * (1 - down))) });
  }
  const down = `${(100 * (history - scrolled)) / history}%`;
  const height = `${(100 * rows) / (history + rows)}%`;
  return (
    <div className={styles.scrollbar} aria-hidden onPointerDown={scrollTo} onPointerMove={scrollTo}>
      <div style={{ height, top: down, translate: `0 -${down}` }} />
    </div>
  );
}
