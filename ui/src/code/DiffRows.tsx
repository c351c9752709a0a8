import { memo } from "react";
import styles from "./code.module.css";
import { text } from "./messages";
import { Painted } from "./Painted";
import type { DiffRow } from "./rows";

// Laying out a wrapped line of megabytes would freeze the window.
const LONGEST_LINE = 5000;

export const DiffRows = memo(function DiffRows({ rows }: { rows: DiffRow[] }) {
  return (
    <div className={styles.diff}>
      {rows.map((row) => {
        if (row.kind === "gap") {
          return (
            <div key={row.key} className={styles.gap}>
              {text.unchanged(row.lines)}
            </div>
          );
        }
        const { change, text: code, spans, words } = row.line;
        return (
          <div key={row.key} className={styles.line} data-change={change}>
            <span className={styles.number} data-number={row.before} />
            <span className={styles.number} data-number={row.after} />
            <code>
              <Painted text={code.slice(0, LONGEST_LINE)} spans={spans} words={words} />
              {code.length > LONGEST_LINE && (
                <em className={styles.cut}>{text.cut(code.length - LONGEST_LINE)}</em>
              )}
            </code>
          </div>
        );
      })}
    </div>
  );
});
