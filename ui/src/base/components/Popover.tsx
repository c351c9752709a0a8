import clsx from "clsx";
import { Popover as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import styles from "./floating.module.css";

export function Popover(props: {
  label: string;
  className?: string;
  /** Which of the trigger's edges it lines up with. */
  align?: "start" | "end";
  trigger: ReactElement;
  open?: boolean;
  onOpenChange?(open: boolean): void;
  /** What takes the focus when it closes, in place of the trigger. */
  returnTo?(): HTMLElement | null;
  children: ReactNode;
}) {
  return (
    // Modal, or a dialog around it would keep its list from scrolling.
    <Radix.Root modal open={props.open} onOpenChange={props.onOpenChange}>
      <Radix.Trigger asChild>{props.trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          className={clsx(styles.popover, props.className)}
          aria-label={props.label}
          align={props.align ?? "start"}
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={(event) => {
            if (!props.returnTo) return;
            event.preventDefault();
            props.returnTo()?.focus({ preventScroll: true });
          }}
        >
          {props.children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
