import { type LucideIcon, X } from "lucide-react";
import { Tabs as Radix } from "radix-ui";
import { type PointerEvent, type ReactNode, useState } from "react";
import { whole } from "../i18n/catalogue";
import { Guard } from "./Guard";
import { type Choice, ContextMenu } from "./Menu";
import { text } from "./messages";
import { beginDrag, useDragged } from "./tabDrag";
import styles from "./tabs.module.css";

export interface Tab {
  id: string;
  title: string;
  tip?: string;
  icon?: LucideIcon;
  badge?: ReactNode;
  actions?: ReactNode;
  /** What a right click offers. */
  menu?: Choice[];
  content: ReactNode;
  onClose?(): void;
}

// Radix puts a tab's value into element ids, which cannot hold spaces.
const idOf = (tab: Tab) => encodeURIComponent(tab.id);

/** Scrolls a tab into view with the next frame, so that the page is laid out once. */
function reveal(tab: HTMLElement | null) {
  const request = requestAnimationFrame(() => tab?.scrollIntoView({ block: "nearest" }));
  return () => cancelAnimationFrame(request);
}

/** Whether the pointer is on this target itself. The strip is a target only beside its tabs. */
const isNearest = ({ target, currentTarget }: PointerEvent) =>
  target instanceof Element && target.closest("[role=tab], [role=tablist]") === currentTarget;

/** A strip of tabs. Each stays mounted once shown, so that it keeps its scroll position. */
export function Tabs(props: {
  label: string;
  tabs: Tab[];
  active: string;
  /** Where the strip is narrow, only the tab shown has its title. */
  compact?: boolean;
  /** At the far end of the strip. */
  end?: ReactNode;
  onChange(id: string, byKeys: boolean): void;
  /** The person turned to the content of the tab shown. */
  onUse?(): void;
  /** With this, tabs can be dragged along the strip, and to and from others like it. */
  onDrop?(id: string, before: string | undefined): void;
}) {
  const active = props.tabs.find((tab) => tab.id === props.active) ?? props.tabs[0];
  const [visited, setVisited] = useState<string[]>([]);
  const [dropAt, setDropAt] = useState<string>();
  const dragged = useDragged();
  if (!active) return null;
  if (!visited.includes(active.id)) setVisited([...visited, active.id]);

  const { onDrop } = props;
  const dropTarget = (before: string) =>
    onDrop &&
    dragged !== null && {
      "data-drop": dropAt === before,
      onPointerMove(event: PointerEvent) {
        if (isNearest(event)) setDropAt(before);
      },
      onPointerLeave: () => setDropAt(undefined),
      onPointerUp(event: PointerEvent) {
        setDropAt(undefined);
        if (isNearest(event) && dragged !== before) onDrop(dragged, before || undefined);
      },
    };

  return (
    <Radix.Root
      className={styles.tabs}
      value={idOf(active)}
      onValueChange={(id) => props.onChange(decodeURIComponent(id), true)}
    >
      <div className={styles.bar} data-compact={props.compact}>
        <Radix.List
          className={styles.strip}
          aria-label={props.label}
          onWheel={(event) => event.currentTarget.scrollBy(event.deltaY, 0)}
          {...dropTarget("")}
        >
          {props.tabs.map((tab) => (
            <ContextMenu key={tab.id} choices={tab.menu ?? []}>
              <Radix.Trigger
                ref={tab === active ? reveal : undefined}
                className={styles.tab}
                value={idOf(tab)}
                title={props.compact ? tab.title : tab.tip}
                data-dragged={dragged === tab.id}
                onPointerDown={(event) => onDrop && beginDrag(tab.id, event)}
                onClick={(event) => props.onChange(tab.id, event.detail === 0)}
                onAuxClick={(event) => event.button === 1 && tab.onClose?.()}
                onKeyDown={(event) => event.key === "Delete" && tab.onClose?.()}
                {...dropTarget(tab.id)}
              >
                {tab.icon && <tab.icon aria-hidden />}
                <bdi className="truncate">{tab.title}</bdi>
                {tab.badge}
                {tab.onClose && <Close onClose={tab.onClose} />}
              </Radix.Trigger>
            </ContextMenu>
          ))}
        </Radix.List>
        {active.actions}
        {props.end}
      </div>
      <div className={styles.stack}>
        {props.tabs
          .filter((tab) => visited.includes(tab.id))
          // Moving an element would lose its scroll position, so dragging a tab moves none.
          .sort((a, b) => visited.indexOf(a.id) - visited.indexOf(b.id))
          .map((tab) => (
            <Radix.Content
              key={tab.id}
              className={styles.content}
              value={idOf(tab)}
              forceMount
              inert={tab !== active}
              tabIndex={-1}
              onFocus={props.onUse}
            >
              <Guard>{tab.content}</Guard>
            </Radix.Content>
          ))}
      </div>
    </Radix.Root>
  );
}

/** A tab's close mark. A tab cannot hold a button. The keyboard closes it with Delete. */
function Close({ onClose }: { onClose(): void }) {
  return (
    <span
      className={styles.close}
      title={text.close}
      aria-hidden
      onMouseDown={(event) => event.preventDefault()}
      onClick={(event) => {
        event.stopPropagation();
        onClose();
      }}
    >
      <X />
    </span>
  );
}

export function Count({ value }: { value: number }) {
  return value > 0 && <span className={styles.count}>{whole(value)}</span>;
}
