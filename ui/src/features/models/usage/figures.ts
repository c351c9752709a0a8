import { locale } from "../../../base/i18n/format";
import type { Usage } from "../../../host/generated";
import { text } from "./messages";

export const tokensOf = (usage: Usage) =>
  usage.input + usage.output + usage.cacheRead + usage.cacheWrite;

export const percent = (part: number) => part.toLocaleString(locale, { style: "percent" });

/** The part of the prompts that came from the provider's cache. */
export function cacheHits(usage: Usage): string {
  const prompts = tokensOf(usage) - usage.output;
  return prompts > 0 ? percent(usage.cacheRead / prompts) : text.none;
}

/** The least of 1, 2, 5, 10, 20… times a power of ten that is no less than `amount`. */
export function roundedUp(amount: number): number {
  if (amount <= 0) return 1;
  const power = Math.floor(Math.log10(amount));
  const steps = [1, 2, 5, 10].map((step) => Number(`${step}e${power}`));
  return steps.find((step) => step >= amount) ?? amount;
}
