import { type ReactNode, useId } from "react";
import styles from "./shortList.module.css";
import { ROW_HEIGHT, VirtualRows } from "./VirtualRows";

/** A box of one-line rows under a heading. It is as tall as its rows, up to `maxRows`. */
export function ShortList<Row>(props: {
  heading: ReactNode;
  rows: Row[];
  keyOf(row: Row): string;
  maxRows: number;
  children: (row: Row) => ReactNode;
}) {
  const id = useId();
  const { rows, maxRows } = props;
  const scrolls = rows.length > maxRows;
  // Half a row shows that there are more.
  const height = (scrolls ? maxRows + 0.5 : rows.length) * ROW_HEIGHT + 8;
  return (
    <section className={styles.box} aria-labelledby={id}>
      <p id={id}>{props.heading}</p>
      <div style={{ height }}>
        <VirtualRows rows={rows} keyOf={props.keyOf} tabIndex={scrolls ? 0 : undefined}>
          {(row) => <div className={styles.row}>{props.children(row)}</div>}
        </VirtualRows>
      </div>
    </section>
  );
}
