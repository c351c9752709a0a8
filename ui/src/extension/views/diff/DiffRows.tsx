import { type ComponentProps, memo } from "react";
import type { DiffLine } from "../../../host/generated";
import styles from "./code.module.css";
import { text } from "./messages";
import { Painted } from "./Painted";
import type { DiffRow } from "./rows";

/** A diff that is only read. */
export const DiffRows = memo(function DiffRows({ rows }: { rows: DiffRow[] }) {
  return (
    <div>
      {rows.map((row) =>
        row.kind === "gap" ? (
          <div key={row.key} className={styles.gap}>
            {text.unchanged(row.lines)}
          </div>
        ) : (
          <CodeLine key={row.key} line={row.line} numbers={[row.before, row.after]} />
        ),
      )}
    </div>
  );
});

export function CodeLine({
  line,
  numbers: [first, second],
  children,
  ...rest
}: ComponentProps<"div"> & { line: DiffLine; numbers: (number | null)[] }) {
  const [before = 0, after = 0] = line.cut ?? [];
  // A line that wraps goes on under its own indentation.
  const hang = /^ {0,24}/.exec(line.text)?.[0].length ?? 0;
  return (
    <div className={styles.line} data-change={line.change} {...rest}>
      <span className={styles.number} data-number={first ?? ""} />
      {second !== undefined && <span className={styles.number} data-number={second ?? ""} />}
      <code style={{ textIndent: `${-hang}ch`, borderLeftWidth: `${hang}ch` }}>
        {before > 0 && <em className={styles.cut}>{text.cutBefore(before)}</em>}
        <Painted text={line.text} spans={line.spans} words={line.words} />
        {after > 0 && <em className={styles.cut}>{text.cutAfter(after)}</em>}
      </code>
      {children}
    </div>
  );
}
