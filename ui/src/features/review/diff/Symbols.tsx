import { CornerLeftUp } from "lucide-react";
import { useState } from "react";
import { features } from "../../../extension/api";
import type { ChangedSymbol, RelPath, WorkspaceId } from "../../../host/generated";
import { moveTo, reveal } from "../reading/reader";
import styles from "./body.module.css";
import { text } from "./messages";
import type { ShownDiff } from "./useDiff";

const AT_FIRST = 10;
const AT_A_TIME = 100;
const signs = { added: "+", changed: "~", removed: "−" };

/** A file's changed functions and types. Each leads to its place. */
export function Symbols(props: { workspace: WorkspaceId; path: RelPath; diff: ShownDiff }) {
  const { workspace, path } = props;
  const { symbols, from, to } = props.diff;
  const [limit, setLimit] = useState(AT_FIRST);
  if (symbols.length === 0) return null;
  function goTo({ status, line }: ChangedSymbol) {
    if (status === "changed") reveal(workspace, path, line, line + 2);
    moveTo(
      workspace,
      { path, spot: { side: status === "removed" ? "old" : "new", line } },
      "center",
    );
  }
  return (
    <ul className={styles.symbols} aria-label={text.symbols}>
      {symbols.slice(0, limit).map((symbol) => {
        const { status, parent, name, line } = symbol;
        return (
          <li key={`${status} ${line} ${name}`}>
            <button type="button" data-status={status} onClick={() => goTo(symbol)}>
              <span role="img" aria-label={text.symbolStatuses[status]}>
                {signs[status]}
              </span>
              {parent !== null && <small>{parent}.</small>}
              {name}
            </button>
            {symbol.isFunction && status !== "added" && (
              <button
                type="button"
                title={text.callersOf(name)}
                aria-label={text.callersOf(name)}
                onClick={({ currentTarget }) => {
                  const place = status === "removed" ? {} : { path, line };
                  features.showCallers(
                    { workspace, name, from, snapshot: to, ...place },
                    currentTarget,
                  );
                }}
              >
                <CornerLeftUp aria-hidden />
              </button>
            )}
          </li>
        );
      })}
      {symbols.length > limit && (
        <li>
          <button type="button" data-repeatable onClick={() => setLimit(limit + AT_A_TIME)}>
            {text.moreSymbols(symbols.length - limit)}
          </button>
        </li>
      )}
    </ul>
  );
}
