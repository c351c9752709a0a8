// Drags a tab by pointer events. The desktop app takes the system's drags for dropped files, so
// on macOS and Windows the page's own drag and drop never sees them.
import type { PointerEvent as ReactPointerEvent } from "react";
import { create } from "zustand";

/** Pixels that a press may wander and still be a click. */
const SLACK = 5;

/** The tab that is being dragged. */
export const useDragged = create<string | null>(() => null);

export function beginDrag(id: string, press: ReactPointerEvent): void {
  if (press.button !== 0 || press.pointerType === "touch") return;
  const pressed = new AbortController();
  const { signal } = pressed;
  function move({ clientX, clientY }: PointerEvent) {
    if (Math.hypot(clientX - press.clientX, clientY - press.clientY) < SLACK) return;
    getSelection()?.removeAllRanges();
    useDragged.setState(id, true);
  }
  function end() {
    pressed.abort();
    useDragged.setState(null, true);
  }
  addEventListener("pointermove", move, { signal });
  for (const ending of ["pointerup", "pointercancel", "blur"])
    addEventListener(ending, end, { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && end(), { signal });
}
