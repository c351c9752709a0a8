import { Tooltip } from "../../../base/components/Tooltip";
import { compact, locale } from "../../../base/i18n/format";
import { costOrUnknown } from "../../../base/money/amounts";
import type { Receipt, Usage } from "../../../host/generated";
import { cacheHits, tokensOf } from "./figures";
import { text } from "./messages";

/** Each kind of token by name. Few providers count cache writes, so none goes unsaid. */
export function breakdown(usage: Usage): [name: string, figure: string][] {
  const kinds = (["input", "cacheRead", "cacheWrite", "output"] as const).filter(
    (kind) => kind !== "cacheWrite" || usage.cacheWrite > 0,
  );
  return [
    ...kinds.map((kind): [string, string] => [text[kind], usage[kind].toLocaleString(locale)]),
    [text.cacheHits, cacheHits(usage)],
  ];
}

export function TurnCost({ receipt: { usage, cost, contextTokens } }: { receipt: Receipt }) {
  const tokens = tokensOf(usage);
  if (tokens === 0) return cost === 0 ? null : <span>{costOrUnknown(cost)}</span>;
  const context = [text.contextAfter, contextTokens.toLocaleString(locale)];
  const details = [...breakdown(usage), ...(contextTokens > 0 ? [context] : [])].map((pair) =>
    pair.join(" ").replaceAll(" ", "\u00a0"),
  );
  return (
    <Tooltip label={details.join(" · ")}>
      <span>
        {text.tokenCount(compact(tokens))} · {costOrUnknown(cost)}
      </span>
    </Tooltip>
  );
}
