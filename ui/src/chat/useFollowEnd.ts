import { useCallback, useLayoutEffect, useRef, useState } from "react";

const NEAR = 24;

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

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return undefined;
    let last = { top: 0, height: 0 };
    const onScroll = () => {
      const { scrollTop: top, scrollHeight: height, clientHeight } = element;
      if (height - top - clientHeight < NEAR && top >= last.top) following.current = true;
      // Content that shrinks also moves the position up, by as much, and that is not the person.
      else if (
        last.top - top > Math.max(0, last.height - height) &&
        height - top - clientHeight > 1
      )
        following.current = false;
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
    element.addEventListener("scroll", onScroll, { passive: true });
    element.addEventListener("click", onClick, { capture: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", onScroll);
      element.removeEventListener("click", onClick, { capture: true });
    };
  }, [toEnd]);

  return { scroller, away, toEnd };
}
