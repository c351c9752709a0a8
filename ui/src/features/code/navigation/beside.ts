import type { CSSProperties } from "react";

const MARGIN = 8;

/** Where a floating panel of at most this size goes: under a box, or above it if there is more room. */
export function beside(box: DOMRect, most: { width: number; height: number }): CSSProperties {
  const maxWidth = Math.min(most.width, innerWidth - 2 * MARGIN);
  const left = Math.max(MARGIN, Math.min(box.left - 24, innerWidth - maxWidth - MARGIN));
  const [above, below] = [box.top - 2 * MARGIN, innerHeight - box.bottom - 2 * MARGIN];
  return below >= most.height || below >= above
    ? { left, maxWidth, top: box.bottom + 4, maxHeight: Math.min(most.height, below) }
    : {
        left,
        maxWidth,
        bottom: innerHeight - box.top + 4,
        maxHeight: Math.min(most.height, above),
      };
}
