import { useVirtualizer } from "@tanstack/react-virtual";
import { type ComponentProps, type ReactNode, useEffect, useImperativeHandle, useRef } from "react";
import styles from "./controls.module.css";

export const ROW_HEIGHT = 28;

/** A scrolling list of one-line rows, of which only those in view are drawn. */
export function VirtualRows<Row>({
  rows,
  keyOf,
  reveal,
  children,
  ref,
  ...list
}: Omit<ComponentProps<"div">, "children"> & {
  rows: Row[];
  keyOf(row: Row): string;
  /** The index of a row to keep in view. */
  reveal?: number;
  children: (row: Row, index: number) => ReactNode;
}) {
  const scroller = useRef<HTMLDivElement>(null);
  useImperativeHandle<HTMLDivElement | null, HTMLDivElement | null>(ref, () => scroller.current);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
    paddingStart: 4,
    paddingEnd: 4,
  });
  useEffect(() => {
    if (reveal !== undefined) virtual.scrollToIndex(reveal);
  }, [virtual, reveal]);
  return (
    <div ref={scroller} className={styles.rows} {...list}>
      <div style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index, start, size }) => {
          const row = rows[index];
          return (
            row !== undefined && (
              <div key={keyOf(row)} className={styles.row} style={{ top: start, height: size }}>
                {children(row, index)}
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}
