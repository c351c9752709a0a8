import { Tooltip } from "../../../base/components/Tooltip";
import { compact, locale, money } from "../../../base/i18n/format";
import { costOf } from "../../../base/money/amounts";
import type { DaySpending, Spending, UsageShare } from "../../../host/generated";
import styles from "./chart.module.css";
import { cacheHits, roundedUp, tokensOf } from "./figures";
import { text } from "./messages";

export type Measure = "cost" | "tokens";

const measures = {
  cost: { of: (spent: Spending) => spent.cost, show: money },
  tokens: { of: (spent: Spending) => tokensOf(spent.usage), show: compact },
};

/** Shares past the first few have one grey between them. */
const COLOURS = 5;
const colour = (rank: number) => `var(--series-${Math.min(rank + 1, COLOURS)})`;

const dayName = (day: string) =>
  new Date(day).toLocaleDateString(locale, { month: "short", day: "numeric", timeZone: "UTC" });

/** A bar a day, with a layer for each share. */
export function Chart(props: { days: DaySpending[]; shares: UsageShare[]; measure: Measure }) {
  const { days, shares } = props;
  const { of, show } = measures[props.measure];
  const top = roundedUp(Math.max(...days.map(({ spending }) => of(spending))));
  const named = Math.ceil(days.length / 7);
  return (
    <figure className={styles.chart} aria-label={text.chart}>
      <div className={styles.scale} aria-hidden>
        {[top, top / 2, 0].map((mark) => (
          <span key={mark}>{show(mark)}</span>
        ))}
      </div>
      <div className={styles.bars}>
        {days.map(({ day, spending }, index) => {
          const tokens = compact(tokensOf(spending.usage));
          const label = text.onDay(dayName(day), costOf(spending, text.costUnknown), tokens);
          return (
            <Tooltip key={day} label={label}>
              <div className={styles.day} role="img" aria-label={label}>
                {shares.map((share, rank) => {
                  const spent = share.days[index];
                  if (!spent || of(spent) === 0) return null;
                  const layer = { height: `${(of(spent) / top) * 100}%`, background: colour(rank) };
                  return <div key={share.id} style={layer} />;
                })}
                {(days.length - 1 - index) % named === 0 && <span>{dayName(day)}</span>}
              </div>
            </Tooltip>
          );
        })}
      </div>
    </figure>
  );
}

/** The chart's legend, with each share's figures. */
export function Shares({ heading, shares }: { heading: string; shares: UsageShare[] }) {
  return (
    <table className={styles.shares}>
      <thead>
        <tr>
          <th>{heading}</th>
          <th>{text.tokens}</th>
          <th>{text.cacheHits}</th>
          <th>{text.cost}</th>
        </tr>
      </thead>
      <tbody>
        {shares.map(({ id, name, total }, rank) => (
          <tr key={id}>
            <td className="truncate" title={name}>
              <span className={styles.swatch} style={{ background: colour(rank) }} />
              {name}
            </td>
            <td>{compact(tokensOf(total.usage))}</td>
            <td>{cacheHits(total.usage)}</td>
            <td>{costOf(total)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
