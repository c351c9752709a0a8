import { type LucideIcon, X } from "lucide-react";
import { Tabs as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Guard } from "./Guard";
import { text } from "./messages";
import styles from "./tabs.module.css";

export interface Tab {
  id: string;
  title: string;
  tip?: string;
  icon?: LucideIcon;
  badge?: ReactNode;
  actions?: ReactNode;
  content: ReactNode;
  onClose?(): void;
}

// Radix puts a tab's value into element ids, which cannot hold spaces.
const idOf = (tab: Tab) => encodeURIComponent(tab.id);

const reveal = (tab: HTMLElement | null) => tab?.scrollIntoView({ block: "nearest" });

/** A tab is mounted when first shown and then stays, so that it keeps its scroll position. */
export function Tabs(props: {
  label: string;
  tabs: Tab[];
  active: string;
  onChange(id: string): void;
}) {
  const active = props.tabs.find((tab) => tab.id === props.active) ?? props.tabs[0];
  const [visited, setVisited] = useState<string[]>([]);
  if (!active) return null;
  if (!visited.includes(active.id)) setVisited([...visited, active.id]);
  return (
    <Radix.Root
      className={styles.tabs}
      value={idOf(active)}
      onValueChange={(id) => props.onChange(decodeURIComponent(id))}
    >
      <div className={styles.bar}>
        <Radix.List className={styles.strip} aria-label={props.label}>
          {props.tabs.map((tab) => (
            <Radix.Trigger
              key={tab.id}
              ref={tab === active ? reveal : undefined}
              className={styles.tab}
              value={idOf(tab)}
              title={tab.tip}
              onAuxClick={(event) => event.button === 1 && tab.onClose?.()}
              onKeyDown={(event) => event.key === "Delete" && tab.onClose?.()}
            >
              {tab.icon && <tab.icon aria-hidden />}
              <span className="truncate">{tab.title}</span>
              {tab.badge}
              {tab.onClose && (
                // A tab cannot hold a button. The keyboard closes it with Delete.
                <span
                  className={styles.close}
                  title={text.close}
                  aria-hidden
                  onMouseDown={(event) => event.preventDefault()}
                  onClick={tab.onClose}
                >
                  <X />
                </span>
              )}
            </Radix.Trigger>
          ))}
        </Radix.List>
        {active.actions}
      </div>
      <div className={styles.stack}>
        {props.tabs
          .filter((tab) => visited.includes(tab.id))
          .map((tab) => (
            <Radix.Content
              key={tab.id}
              className={styles.content}
              value={idOf(tab)}
              forceMount
              inert={tab !== active}
              tabIndex={-1}
            >
              <Guard>{tab.content}</Guard>
            </Radix.Content>
          ))}
      </div>
    </Radix.Root>
  );
}

export function Count({ value }: { value: number }) {
  return value > 0 && <span className={styles.count}>{value.toLocaleString()}</span>;
}
