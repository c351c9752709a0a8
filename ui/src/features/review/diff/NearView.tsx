import {
  createContext,
  type ReactNode,
  use,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from "react";

export const Scroller = createContext<HTMLElement | null>(null);

/** Draws its children only while they are near the view or pinned, and else holds their place. */
export function NearView(props: {
  guess: number;
  atOnce: boolean;
  pinned: boolean;
  children: ReactNode;
}) {
  const root = use(Scroller);
  const ref = useRef<HTMLDivElement>(null);
  const [heldHeight, setHeldHeight] = useState(props.atOnce ? null : props.guess);
  useEffect(() => {
    if (!ref.current || !root) return undefined;
    const observer = new IntersectionObserver(
      (entries) => {
        const latest = entries.at(-1);
        if (latest) setHeldHeight(latest.isIntersecting ? null : latest.boundingClientRect.height);
      },
      { root, rootMargin: "1200px 0px" },
    );
    observer.observe(ref.current);
    return () => observer.disconnect();
  }, [root]);

  // Wrapped lines and comments make a block taller than guessed. Above the view, that would push
  // what is being read. For a file that is wholly above, the list of files makes up for it.
  const held = props.pinned ? null : heldHeight;
  const lastHeld = useRef(held);
  useLayoutEffect(() => {
    const before = lastHeld.current;
    lastHeld.current = held;
    if (before === null || held !== null || !ref.current || !root) return;
    const { top, height } = ref.current.getBoundingClientRect();
    const fileEnd =
      (ref.current.parentElement?.getBoundingClientRect().bottom ?? 0) + before - height;
    const viewTop = root.getBoundingClientRect().top;
    if (top + before <= viewTop && fileEnd > viewTop) root.scrollTop += height - before;
  }, [held, root]);

  return (
    <div ref={ref} style={{ height: held ?? undefined }}>
      {held === null && props.children}
    </div>
  );
}
