// The mouse over a terminal. The host decides whether it selects or goes to the program.

import {
  type MouseEvent as ReactMouse,
  type RefObject,
  useEffect,
  useRef,
  useState,
  type WheelEvent,
} from "react";
import { reportFailure } from "../../base/feedback/toasts";
import { openInBrowser } from "../../base/platform/desktop";
import { isMac } from "../../base/platform/where";
import { features } from "../../extension/api";
import { call } from "../../host/client/calls";
import type {
  MouseButton,
  Pointer,
  TerminalId,
  TerminalLink,
  WorkspaceId,
} from "../../host/generated";
import { give, heldIn, unlessClosed } from "./input";
import { cellSize, type Screen } from "./useScreen";

const BUTTONS: MouseButton[] = ["left", "middle", "right"];
/** How long a click waits to open its link, since a double click selects instead. */
const DOUBLE_CLICK_MS = 280;
const AUTOSCROLL_MS = 60;

const cellOf = ({ x, y }: Pointer) => `${Math.floor(x)},${Math.floor(y)}`;

export function usePointer(
  workspace: WorkspaceId,
  terminal: TerminalId,
  screen: Screen | undefined,
  probe: RefObject<HTMLElement | null>,
) {
  const [hovered, setHovered] = useState<{ link: TerminalLink; under: unknown }>();
  const [dragging, setDragging] = useState(false);
  const state = useRef({ cell: "", wheel: 0, opening: 0, drag: new AbortController() }).current;
  useEffect(() => () => state.drag.abort(), [state]);

  function pointerOf(event: MouseEvent | ReactMouse): Pointer | undefined {
    if (!probe.current) return;
    const [{ left, top }, { width, height }] = [
      probe.current.getBoundingClientRect(),
      cellSize(probe.current),
    ];
    return {
      x: (event.clientX - left) / width,
      y: (event.clientY - top) / height,
      held: heldIn(event),
    };
  }

  async function linkAt(at: Pointer) {
    return call("terminal.link", { terminal, at }).catch(unlessClosed);
  }

  function follow({ target }: TerminalLink) {
    if (target.kind === "url") openInBrowser(target.url).catch(reportFailure);
    else features.showFile(workspace, target.path, target.line ?? undefined);
  }

  const asksForLink = (event: ReactMouse) => (isMac ? event.metaKey : event.ctrlKey);

  function onMouseDown(event: ReactMouse) {
    const [start, button] = [pointerOf(event), BUTTONS[event.button]];
    clearTimeout(state.opening);
    if (!start || !button) return;
    if (button === "left" && asksForLink(event) && hovered) return follow(hovered.link);
    const opens = button === "left" && event.detail === 1 && !event.shiftKey && !screen?.mouse;
    give(terminal, { kind: "press", at: start, button, clicks: event.detail });
    // The system's menu swallows the release.
    if (button === "right" && (!screen?.mouse || event.shiftKey)) return;

    state.drag.abort();
    state.drag = new AbortController();
    const { signal } = state.drag;
    let at = start;
    const beyond = () => at.y < 0 || at.y >= (screen?.rows ?? 0);
    const scrolling = setInterval(
      () => beyond() && give(terminal, { kind: "move", at }),
      AUTOSCROLL_MS,
    );
    signal.onabort = () => clearInterval(scrolling);
    const move = (moved: MouseEvent) => {
      at = pointerOf(moved) ?? at;
      if (!beyond()) give(terminal, { kind: "move", at });
    };
    const release = () => {
      state.drag.abort();
      setDragging(false);
      if (beyond()) give(terminal, { kind: "move", at });
      give(terminal, { kind: "release", at });
      if (!opens || cellOf(at) !== cellOf(start)) return;
      const link = linkAt(at);
      state.opening = window.setTimeout(() => link.then((it) => it && follow(it)), DOUBLE_CLICK_MS);
    };
    window.addEventListener("mousemove", move, { signal });
    window.addEventListener("mouseup", release, { signal });
    setDragging(true);
  }

  async function onMouseMove(event: ReactMouse) {
    const at = pointerOf(event);
    const cell = at && `${cellOf(at)},${asksForLink(event)}`;
    if (!at || !cell || dragging || cell === state.cell) return;
    state.cell = cell;
    if (screen?.mouse) give(terminal, { kind: "move", at });
    const link = (!screen?.mouse || asksForLink(event)) && (await linkAt(at));
    if (state.cell !== cell) return;
    setHovered(link ? { link, under: screen?.lines[link.cells[0]?.row ?? 0] } : undefined);
  }

  function onMouseLeave() {
    state.cell = "";
    setHovered(undefined);
  }

  function onWheel(event: WheelEvent) {
    const at = pointerOf(event);
    if (!at || !probe.current) return;
    state.wheel += event.deltaY / (event.deltaMode === 0 ? cellSize(probe.current).height : 1);
    const lines = Math.trunc(state.wheel);
    state.wheel -= lines;
    if (lines) give(terminal, { kind: "wheel", at, lines });
  }

  // Output has moved the text from under the pointer.
  if (hovered && screen?.lines[hovered.link.cells[0]?.row ?? 0] !== hovered.under)
    setHovered(undefined);
  return {
    link: hovered?.link,
    dragging,
    handlers: { onMouseDown, onMouseMove, onMouseLeave, onWheel },
  };
}
