import { useCallback, useLayoutEffect, useRef, useState } from "react";

const NEAR = 24;
const GESTURES = ["wheel", "pointerdown", "touchmove", "keydown"];
const GESTURE_LASTS_MS = 500;

/** Keeps a scroller at its end as its content grows, until the person scrolls away. */
export function useFollowEnd() {
  const scroller = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const [away, setAway] = useState(false);

  const toEnd = useCallback(() => {
    following.current = true;
    setAway(false);
    if (scroller.current) scroller.current.scrollTop = scroller.current.scrollHeight;
  }, []);

  const leave = useCallback(() => {
    following.current = false;
  }, []);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return undefined;
    let last = { top: 0, height: 0 };
    let gestureAt = Number.NEGATIVE_INFINITY;
    const onGesture = () => {
      gestureAt = performance.now();
    };
    const onScroll = () => {
      const { scrollTop: top, scrollHeight: height, clientHeight } = element;
      const fromEnd = height - top - clientHeight;
      const rise = last.top - top - Math.max(0, last.height - height);
      // Rows that are measured anew can move the position up too, and that is not the person.
      const deliberate =
        height === last.height ||
        rise > clientHeight ||
        performance.now() - gestureAt < GESTURE_LASTS_MS;
      if (fromEnd < NEAR && top >= last.top) following.current = true;
      else if (rise > 0 && fromEnd > 1 && deliberate) following.current = false;
      last = { top, height };
      setAway(!following.current);
    };
    // What the person unfolds should open under their eyes, and not be scrolled past.
    const onClick = ({ target }: MouseEvent) => {
      if (target instanceof Element && target.closest("[aria-expanded=false]"))
        following.current = false;
    };
    const observer = new ResizeObserver(() => {
      if (following.current) toEnd();
      // Noted at once, since this scroll and the person's next can arrive as one event.
      onScroll();
    });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    const listening = new AbortController();
    const options = { passive: true, capture: true, signal: listening.signal };
    element.addEventListener("scroll", onScroll, options);
    element.addEventListener("click", onClick, options);
    for (const gesture of GESTURES) element.addEventListener(gesture, onGesture, options);
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, [toEnd]);

  return { scroller, away, toEnd, leave };
}
