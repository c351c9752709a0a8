import { locale, money } from "../language/format";
import type { Spending, Usage } from "../protocol/generated";
import { text } from "./messages";

const LEAST_SHOWN = 0.0001;

export const tokensOf = (usage: Usage) =>
  usage.input + usage.output + usage.cacheRead + usage.cacheWrite;

export const percent = (part: number) => part.toLocaleString(locale, { style: "percent" });

/** The part of the prompts that came from the provider's cache. */
export function cacheHits(usage: Usage): string {
  const prompts = tokensOf(usage) - usage.output;
  return prompts > 0 ? percent(usage.cacheRead / prompts) : text.none;
}

/** Neither an unknown cost nor a tiny one may read as free. */
export function costOf(spent: Omit<Spending, "usage">, unknown = text.unknown): string {
  const { cost, someCostUnknown } = spent;
  if (someCostUnknown) return cost < LEAST_SHOWN ? unknown : text.atLeast(money(cost));
  return cost > 0 && cost < LEAST_SHOWN ? text.under(money(LEAST_SHOWN)) : money(cost);
}

/** Undefined for what is no amount. "1,000" is none: it is one dollar in half the world. */
export function parseAmount(typed: string): number | undefined {
  const digits = typed.normalize("NFKC").replace("$", "").trim();
  const amount = Number(digits.replace(",", "."));
  return /^(\d*\.?\d+|\d+,\d\d?)$/.test(digits) && Number.isFinite(amount) ? amount : undefined;
}

/** The least of 1, 2, 5, 10, 20… times a power of ten that is no less than `amount`. */
export function roundedUp(amount: number): number {
  if (amount <= 0) return 1;
  const power = Math.floor(Math.log10(amount));
  const steps = [1, 2, 5, 10].map((step) => Number(`${step}e${power}`));
  return steps.find((step) => step >= amount) ?? amount;
}
