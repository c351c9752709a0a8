import type { ComponentProps } from "react";

/** A box that may scroll. The keyboard scrolls only what it can focus. */
export function Scrollable(box: ComponentProps<"div">) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
  return <div tabIndex={0} {...box} />;
}
