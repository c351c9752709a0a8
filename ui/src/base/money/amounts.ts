import { money } from "../i18n/format";
import { text } from "./messages";

const MIN_SHOWN = 0.0001;

/** Formats a cost. Neither an unknown cost nor a tiny one may read as free. */
export function costOf(
  spent: { cost: number; someCostUnknown: boolean },
  unknown = text.unknown,
): string {
  const { cost, someCostUnknown } = spent;
  if (someCostUnknown) return cost < MIN_SHOWN ? unknown : text.atLeast(money(cost));
  return cost > 0 && cost < MIN_SHOWN ? text.under(money(MIN_SHOWN)) : money(cost);
}

/** Reads dollars, or gives undefined. "1,000" is refused: it is one dollar in half the world. */
export function parseAmount(typed: string): number | undefined {
  const digits = typed.normalize("NFKC").replace("$", "").trim();
  const amount = Number(digits.replace(",", "."));
  return /^(\d*\.?\d+|\d+,\d\d?)$/.test(digits) && Number.isFinite(amount) ? amount : undefined;
}

export const costOrUnknown = (cost: number | null) =>
  costOf({ cost: cost ?? 0, someCostUnknown: cost === null }, text.costUnknown);
