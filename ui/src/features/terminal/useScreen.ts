// What a terminal shows, followed only while it can be seen.
import { type RefObject, useEffect, useState } from "react";
import type { Failure } from "../../base/feedback/failure";
import { call, subscriptions } from "../../host/client/calls";
import type { Frame, StyledRun, TerminalTab } from "../../host/generated";
import { give, unlessClosed } from "./input";

export interface Screen extends Frame {
  number: number;
  /** A row that did not change keeps its identity. */
  lines: StyledRun[][];
}

const BLANK: StyledRun[] = [];
const HUES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const THEME = [...HUES, ...HUES.map((hue) => `bright-${hue}`), "foreground", "background"];

export function useScreen({ id: terminal, startedAt }: TerminalTab, visible: boolean) {
  const [screen, setScreen] = useState<Screen>();
  const [failure, fail] = useState<Failure>();
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new shell has a new screen
  useEffect(() => {
    if (!visible) return;
    return subscriptions.follow(
      { kind: "screen", terminal },
      {
        start: () => fail(undefined),
        apply(event) {
          if (event.kind !== "frame" || event.terminal !== terminal) return;
          const { frame, number } = event;
          setScreen((before) => {
            const lines = Array.from(
              { length: frame.rows },
              (_, row) => before?.lines[row] ?? BLANK,
            );
            for (const { row, runs } of frame.changed) lines[row] = runs;
            return { ...frame, number, lines };
          });
        },
        fail,
      },
    );
  }, [terminal, startedAt, visible]);

  const number = screen?.number;
  useEffect(() => {
    if (number === undefined) return;
    // So a window that is busy with something else gets fewer frames.
    const request = requestAnimationFrame(() => {
      call("terminal.painted", { terminal, number }).catch(unlessClosed);
    });
    return () => cancelAnimationFrame(request);
  }, [terminal, number]);
  return { screen, failure };
}

/** Whether an element can be seen: its tab is in front, and the window is not minimised. */
export function useVisible(element: RefObject<HTMLElement | null>): boolean {
  const [visible, setVisible] = useState(false);
  useEffect(() => {
    const look = () => setVisible(!document.hidden && !element.current?.closest("[inert]"));
    const observer = new MutationObserver(look);
    observer.observe(document.body, { subtree: true, attributeFilter: ["inert"] });
    document.addEventListener("visibilitychange", look);
    look();
    return () => {
      observer.disconnect();
      document.removeEventListener("visibilitychange", look);
    };
  }, [element]);
  return visible;
}

/** The width in cells of the probe, which is one row high. */
export const PROBE_CELLS = 100;

export function cellSize(probe: HTMLElement) {
  const { width, height } = probe.getBoundingClientRect();
  return { width: width / PROBE_CELLS, height };
}

/** Tells the host how many cells fit, and in which colours they are shown. */
export function useFit(
  { id, startedAt }: TerminalTab,
  visible: boolean,
  probe: RefObject<HTMLElement | null>,
): void {
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new shell must be told again
  useEffect(() => {
    const [cell, area] = [probe.current, probe.current?.parentElement];
    if (!visible || !cell || !area) return;
    const fit = () => {
      const { width, height } = cellSize(cell);
      const [cols, rows] = [area.clientWidth / width, area.clientHeight / height].map(Math.floor);
      if (cols && rows && width) give(id, { kind: "resize", cols, rows });
    };
    const sendTheme = () =>
      give(id, { kind: "theme", colours: THEME.map((name) => hex(cell, name)) });
    const [sizes, themes] = [new ResizeObserver(fit), new MutationObserver(sendTheme)];
    sizes.observe(area);
    sizes.observe(cell);
    themes.observe(document.documentElement, { attributes: true });
    // Another client may have resized it meanwhile.
    window.addEventListener("focus", fit);
    sendTheme();
    return () => {
      sizes.disconnect();
      themes.disconnect();
      window.removeEventListener("focus", fit);
    };
  }, [id, startedAt, visible, probe]);
}

function hex(probe: HTMLElement, name: string): string {
  probe.style.color = `var(--terminal-${name})`;
  const channels = getComputedStyle(probe).color.match(/\d+/g)?.slice(0, 3) ?? [];
  return `#${channels.map((channel) => Number(channel).toString(16).padStart(2, "0")).join("")}`;
}
