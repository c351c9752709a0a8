import { createContext, type ReactNode, use, useEffect, useRef, useState } from "react";

export const Scroller = createContext<HTMLElement | null>(null);

/** Draws its children only while they are near the view, and holds their place otherwise. */
export function NearView(props: { guess: number; atOnce: boolean; children: ReactNode }) {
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
  return (
    <div ref={ref} style={{ height: heldHeight ?? undefined }}>
      {heldHeight === null && props.children}
    </div>
  );
}
