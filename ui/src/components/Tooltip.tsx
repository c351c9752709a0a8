import { Tooltip as Radix } from "radix-ui";
import type { ReactElement } from "react";
import styles from "./floating.module.css";
import { Keys } from "./Keys";

export function Tooltip(props: { label: string; keys?: string; children: ReactElement }) {
  return (
    <Radix.Root disableHoverableContent>
      {/* Focus that a dialog moves here is no request for a tip. */}
      <Radix.Trigger asChild onFocus={(event) => event.preventDefault()}>
        {props.children}
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content className={styles.tooltip} sideOffset={6} collisionPadding={8}>
          {props.label}
          {props.keys && <Keys keys={props.keys} />}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
