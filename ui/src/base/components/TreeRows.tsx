import { type KeyboardEvent, type ReactNode, type Ref, useId } from "react";
import styles from "./controls.module.css";
import { VirtualRows } from "./VirtualRows";

export interface TreeRow {
  key: string;
  /** From 0. */
  depth: number;
  /** Undefined for a row that holds no others. */
  open?: boolean;
  tip?: string;
}

/** A tree, given as its visible rows, that the arrow keys walk. */
export function TreeRows<Row extends TreeRow>(props: {
  ref?: Ref<HTMLDivElement>;
  label: string;
  rows: Row[];
  /** The key of the row that the keyboard is on. */
  cursor: string | undefined;
  onCursor(key: string): void;
  /** A click or Enter. For a row that holds others, also the arrow that would fold or unfold it. */
  onActivate(row: Row): void;
  /** For going to a row by typing its first letter. */
  nameOf?(row: Row): string;
  children: (row: Row) => ReactNode;
}) {
  const { rows, onActivate, nameOf } = props;
  const at = rows.findIndex((row) => row.key === props.cursor);
  const id = useId();

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const row = rows[at];
    const go = (to: Row | undefined) => to && props.onCursor(to.key);
    const move = (to: number) => go(rows[Math.max(0, Math.min(to, rows.length - 1))]);
    const parent = () => rows.slice(0, at).findLast((each) => row && each.depth < row.depth);
    const begins = (each: Row) => nameOf?.(each).toLowerCase().startsWith(event.key.toLowerCase());
    const actions: Record<string, () => unknown> = {
      ArrowDown: () => move(at + 1),
      ArrowUp: () => move(at - 1),
      PageDown: () => move(at + PAGE),
      PageUp: () => move(at - PAGE),
      Home: () => move(0),
      End: () => move(rows.length),
      ArrowRight: () => (row?.open === false ? onActivate(row) : move(at + 1)),
      ArrowLeft: () => (row?.open ? onActivate(row) : go(parent())),
      Enter: () => row && onActivate(row),
    };
    const seek = () => go(rows.slice(at + 1).find(begins) ?? rows.find(begins));
    const action = actions[event.key] ?? (event.key.length === 1 && seek);
    if (!action) return;
    event.preventDefault();
    action();
  }

  return (
    <VirtualRows
      ref={props.ref}
      role="tree"
      aria-label={props.label}
      aria-activedescendant={at < 0 ? undefined : `${id}${at}`}
      tabIndex={0}
      rows={rows}
      keyOf={(row) => row.key}
      reveal={at < 0 ? undefined : at}
      onKeyDown={onKeyDown}
    >
      {(row, index) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree holds the focus and takes the keys
        <div
          id={`${id}${index}`}
          role="treeitem"
          className={styles.treeRow}
          style={{ paddingLeft: 8 + row.depth * 12 }}
          title={row.tip}
          aria-level={row.depth + 1}
          aria-expanded={row.open}
          aria-selected={index === at}
          onContextMenu={() => props.onCursor(row.key)}
          onClick={() => {
            props.onCursor(row.key);
            onActivate(row);
          }}
        >
          {props.children(row)}
        </div>
      )}
    </VirtualRows>
  );
}

const PAGE = 15;
