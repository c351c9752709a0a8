// The panel that answers a question about code, over the place where it was asked.
import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { IconButton } from "../../../base/components/Button";
import { beside } from "./beside";
import { closePeek, usePeek } from "./follow";
import { text } from "./messages";
import styles from "./navigation.module.css";
import { OriginOfLine } from "./Origin";
import { Places } from "./Places";

export function PeekPanel() {
  const peek = usePeek();
  if (!peek) return null;
  const key = JSON.stringify([peek.kind, peek.at]);
  return peek.kind === "origin" ? (
    <Panel key={key} box={peek.box} width={480}>
      <OriginOfLine at={peek.at} />
    </Panel>
  ) : (
    <Panel key={key} box={peek.box} width={900}>
      <Places {...peek} />
    </Panel>
  );
}

function Panel({ box, width, children }: { box: DOMRect; width: number; children: ReactNode }) {
  const ref = useRef<HTMLElement>(null);
  const [before] = useState(document.activeElement);
  useEffect(() => {
    const panel = ref.current;
    if (!panel?.contains(document.activeElement)) panel?.focus({ preventScroll: true });
    const onDown = ({ target }: PointerEvent) =>
      target instanceof Element &&
      !panel?.contains(target) &&
      !target.closest("[role=menu]") &&
      closePeek();
    window.addEventListener("pointerdown", onDown, true);
    return () => {
      window.removeEventListener("pointerdown", onDown, true);
      if (document.activeElement === document.body && before instanceof HTMLElement)
        before.focus({ preventScroll: true });
    };
  }, [before]);
  return (
    <aside
      ref={ref}
      className={styles.peek}
      style={{ ...beside(box, { width, height: 340 }), width }}
      aria-labelledby="peek-title"
      tabIndex={-1}
      data-takes-escape
      data-peek
      onKeyDown={({ key }) => key === "Escape" && closePeek()}
    >
      {children}
      <IconButton
        className={styles.close}
        icon={X}
        label={text.close}
        keys="Escape"
        onClick={closePeek}
      />
    </aside>
  );
}
