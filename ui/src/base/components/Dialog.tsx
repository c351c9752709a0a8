import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { byTouch } from "../platform/where";
import { IconButton } from "./Button";
import styles from "./floating.module.css";
import { text } from "./messages";

interface Props {
  title: string;
  onClose(): void;
  children: ReactNode;
}

/** A dialog with no heading or padding of its own. It is open while it is mounted. */
export function BareDialog({
  title,
  onClose,
  className,
  children,
}: Props & { className?: string }) {
  // Radix returns focus to its own trigger, and these dialogs are opened from anywhere.
  const [opener] = useState(document.activeElement);
  function returnFocus() {
    if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
  }

  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className={styles.scrim} />
        <Radix.Content
          className={clsx(styles.dialog, className)}
          aria-describedby={undefined}
          onOpenAutoFocus={(event) => {
            if (!byTouch || !(event.target instanceof HTMLElement)) return;
            // Its first field would raise the keyboard over what there is to read.
            if (event.target.querySelector("[cmdk-input]")) return;
            event.preventDefault();
            event.target.focus();
          }}
          onCloseAutoFocus={returnFocus}
          onEscapeKeyDown={(event) => {
            if (document.activeElement?.closest("[data-takes-escape]")) event.preventDefault();
          }}
        >
          <Radix.Title hidden>{title}</Radix.Title>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function Dialog({ title, wide, onClose, children }: Props & { wide?: boolean }) {
  return (
    <BareDialog title={title} className={wide ? styles.wide : undefined} onClose={onClose}>
      <div className={styles.body}>
        <p className={styles.title}>{title}</p>
        {children}
      </div>
      <CloseDialog />
    </BareDialog>
  );
}

export function CloseDialog() {
  return (
    <Radix.Close asChild>
      <IconButton className={styles.close} icon={X} label={text.close} />
    </Radix.Close>
  );
}

/** A dialog's row of buttons. `sticky` keeps them in view in a dialog that may scroll. */
export function DialogActions({ sticky, children }: { sticky?: boolean; children: ReactNode }) {
  return <div className={clsx(styles.actions, sticky && styles.sticky)}>{children}</div>;
}
