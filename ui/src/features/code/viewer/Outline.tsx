import { useQuery } from "@tanstack/react-query";
import { ListTree } from "lucide-react";
import { useMemo, useState } from "react";
import { EmptyState } from "../../../base/components/EmptyState";
import { QueryView } from "../../../base/components/QueryView";
import { TreeRows } from "../../../base/components/TreeRows";
import type { AtPath } from "../../../host/generated";
import { text } from "./messages";
import { ofVersion } from "./queries";
import { flatSymbols, SYMBOL_ICONS } from "./symbols";
import styles from "./viewer.module.css";

/** Marks the symbol that holds `line`, until the person moves through the list themselves. */
export function Outline(props: {
  at: AtPath;
  version: string;
  line: number;
  onChoose(line: number): void;
}) {
  const { line } = props;
  const query = useQuery(ofVersion(props.version, "file.outline", props.at));
  const rows = useMemo(() => flatSymbols(query.data?.symbols ?? []), [query.data]);
  const [moved, setMoved] = useState<{ key: string; line: number }>();
  const holding = rows.findLast(({ symbol }) => symbol.line <= line && line <= symbol.endLine);
  return (
    <div className={styles.outline}>
      <QueryView query={query}>
        {() =>
          rows.length === 0 ? (
            <EmptyState icon={ListTree} title={text.noOutline} hint={text.noOutlineHint} />
          ) : (
            <TreeRows
              label={text.outline}
              rows={rows}
              cursor={moved?.line === line ? moved.key : holding?.key}
              onCursor={(key) => setMoved({ key, line })}
              onActivate={({ symbol }) => props.onChoose(symbol.line)}
              nameOf={({ symbol }) => symbol.name}
            >
              {({ symbol: { kind, name, detail } }) => {
                const Icon = SYMBOL_ICONS[kind];
                return (
                  <>
                    {kind !== "heading" && <Icon aria-hidden />}
                    <span className="truncate" title={name}>
                      <bdi>{name}</bdi> {detail && <bdi className={styles.detail}>{detail}</bdi>}
                    </span>
                  </>
                );
              }}
            </TreeRows>
          )
        }
      </QueryView>
    </div>
  );
}
