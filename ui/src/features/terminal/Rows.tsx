// biome-ignore-all lint/suspicious/noArrayIndexKey: rows and runs are places, whose content changes
import { type CSSProperties, memo } from "react";
import type { CellSpan, StyledRun } from "../../host/generated";
import styles from "./screen.module.css";

const colour = (name?: string) =>
  name && !name.startsWith("#") ? `var(--terminal-${name})` : name;

/** Lines and blocks, which must meet those of the next row. */
const DRAWING = /^[\u2500-\u259f\ue0b0-\ue0bf]/;

/**
 * A run's text colour. A light theme's white is grey, so that it shows on the page. On a colour it
 * must be white.
 */
const inkOf = ({ ink, paper }: StyledRun) =>
  paper && ink?.endsWith("white") ? "var(--terminal-white-on-colour)" : colour(ink);

export const placeOf = ({ row, col, cells }: Omit<CellSpan, "purpose">): CSSProperties => ({
  top: `calc(${row} * var(--row))`,
  left: `${col}ch`,
  width: `${cells}ch`,
});

const Row = memo(function Row({ runs }: { runs: StyledRun[] }) {
  return (
    <div className={styles.row}>
      {runs.map((run, index) => (
        <span
          key={index}
          data-styles={run.styles?.join(" ")}
          data-glyph={
            DRAWING.test(run.text) && !run.paper
              ? "drawing"
              : run.text > "\x7f"
                ? "other"
                : undefined
          }
          style={{
            width: `${run.cells}ch`,
            color: inkOf(run),
            backgroundColor: colour(run.paper),
            textDecorationColor: colour(run.underlineInk),
          }}
        >
          {run.text}
        </span>
      ))}
    </div>
  );
});

export function Rows({ lines }: { lines: StyledRun[][] }) {
  return (
    <div data-rows aria-hidden>
      {lines.map((runs, row) => (
        <Row key={row} runs={runs} />
      ))}
    </div>
  );
}

export function Highlights({ all }: { all: CellSpan[] }) {
  return all.map((one, index) => (
    <div key={index} className={styles.highlight} data-purpose={one.purpose} style={placeOf(one)} />
  ));
}
