// One tip serves every control, which only names its words: a screen has dozens of controls.
import { Portal } from "radix-ui";
import { Popper } from "radix-ui/internal";
import { cloneElement, type ReactElement, useEffect, useState } from "react";
import styles from "./floating.module.css";
import { Keys } from "./Keys";

const DELAY_MS = 500;

export function Tooltip(props: {
  label: string;
  keys?: string;
  children: ReactElement<Record<string, unknown>>;
}) {
  return cloneElement(props.children, { "data-tip": props.label, "data-tip-keys": props.keys });
}

export function Tips() {
  const control = usePointedControl();
  if (!control) return null;
  const { tip, tipKeys } = control.dataset;
  return (
    <Popper.Root key={tip}>
      <Popper.Anchor virtualRef={{ current: control }} />
      <Portal.Root asChild>
        <Popper.Content
          role="tooltip"
          className={styles.tooltip}
          side="top"
          sideOffset={6}
          collisionPadding={8}
        >
          {tip}
          {tipKeys && <Keys keys={tipKeys} />}
        </Popper.Content>
      </Portal.Root>
    </Popper.Root>
  );
}

function usePointedControl(): HTMLElement | undefined {
  const [shown, setShown] = useState<HTMLElement>();
  useEffect(() => {
    let pointed: HTMLElement | null = null;
    let timer: number | undefined;
    let isShown = false;
    const removal = new MutationObserver(() => pointed?.isConnected || hide());
    function hide() {
      clearTimeout(timer);
      removal.disconnect();
      isShown = false;
      setShown(undefined);
    }
    function show(control: HTMLElement) {
      if (!control.isConnected) return;
      isShown = true;
      setShown(control);
      removal.observe(document.body, { childList: true, subtree: true });
    }
    function point({ type, target, relatedTarget, pointerType }: PointerEvent) {
      const entered = type === "pointerover" ? target : relatedTarget;
      const control =
        entered instanceof Element ? entered.closest<HTMLElement>("[data-tip]") : null;
      if (control === pointed || pointerType === "touch") return;
      // From one control to its neighbour, the person is reading tips and need not wait again.
      const delay = isShown ? 0 : DELAY_MS;
      pointed = control;
      hide();
      if (control) timer = window.setTimeout(show, delay, control);
    }
    const listening = new AbortController();
    const options = { capture: true, passive: true, signal: listening.signal };
    window.addEventListener("pointerover", point, options);
    window.addEventListener("pointerout", point, options);
    for (const act of ["pointerdown", "keydown", "wheel"])
      window.addEventListener(act, hide, options);
    return () => {
      listening.abort();
      hide();
    };
  }, []);
  return shown;
}
