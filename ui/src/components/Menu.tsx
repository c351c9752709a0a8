import type { LucideIcon } from "lucide-react";
import { DropdownMenu as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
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
