import type { LucideIcon } from "lucide-react";
import { ContextMenu as Context, DropdownMenu as Radix } from "radix-ui";
import { type ReactElement, type ReactNode, useState } from "react";
import styles from "./floating.module.css";

export function Menu(props: { trigger: ReactElement; children: ReactNode }) {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{props.trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content className={styles.menu} align="start" sideOffset={4} collisionPadding={8}>
          {props.children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export interface Choice {
  icon?: LucideIcon;
  label: string;
  trailing?: ReactNode;
  onSelect(): void;
}

export function ChoiceFace({ icon: Icon, label, trailing }: Choice) {
  return (
    <>
      {Icon && <Icon aria-hidden />}
      <span className="truncate">{label}</span>
      {trailing && <span className={styles.trailing}>{trailing}</span>}
    </>
  );
}

export function MenuItem(choice: Choice) {
  return (
    <Radix.Item className={styles.item} onSelect={choice.onSelect}>
      <ChoiceFace {...choice} />
    </Radix.Item>
  );
}

export function MenuSeparator() {
  return <Radix.Separator className={styles.separator} />;
}

/** Offers choices at a right click on `children`. */
export function ContextMenu(props: { choices: Choice[]; children: ReactElement }) {
  return (
    <Context.Root modal={false}>
      <Context.Trigger asChild disabled={props.choices.length === 0}>
        {props.children}
      </Context.Trigger>
      <Context.Portal>
        <Context.Content className={styles.menu} collisionPadding={8}>
          {props.choices.map((choice) => (
            <Context.Item key={choice.label} className={styles.item} onSelect={choice.onSelect}>
              <ChoiceFace {...choice} />
            </Context.Item>
          ))}
        </Context.Content>
      </Context.Portal>
    </Context.Root>
  );
}

/** Offers choices at a point of the window. The focus goes back to where it was, unless a choice takes it. */
export function MenuAt(props: { x: number; y: number; choices: Choice[]; onClose(): void }) {
  const [before] = useState(() => document.activeElement);
  function restore(event: Event) {
    event.preventDefault();
    if (document.activeElement === document.body && before instanceof HTMLElement)
      before.focus({ preventScroll: true });
  }
  return (
    <Radix.Root open modal={false} onOpenChange={props.onClose}>
      <Radix.Trigger asChild>
        <span style={{ position: "fixed", left: props.x, top: props.y }} />
      </Radix.Trigger>
      <Radix.Content
        className={styles.menu}
        align="start"
        collisionPadding={8}
        onCloseAutoFocus={restore}
      >
        {props.choices.map((choice) => (
          <MenuItem key={choice.label} {...choice} />
        ))}
      </Radix.Content>
    </Radix.Root>
  );
}
