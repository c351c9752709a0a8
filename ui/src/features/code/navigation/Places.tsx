// A list of definitions, references or callers, beside the code at the chosen one.
import { useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, useCallback, useEffect, useRef, useState } from "react";
import { Button } from "../../../base/components/Button";
import { QueryView } from "../../../base/components/QueryView";
import type { Failure } from "../../../base/feedback/failure";
import { splitPath } from "../../../base/i18n/format";
import { columnIn, elementOf, useCodeSurface } from "../../../extension/codeSurfaces";
import { CodeLine } from "../../../extension/views/diff/DiffRows";
import { rowsOf } from "../../../extension/views/diff/rows";
import { useHostQuery } from "../../../host/client/queries";
import type { AtName, CodeLocation, Locations } from "../../../host/generated";
import { useChanges } from "../../../model/changes";
import { ask, isPresent, open, type PlacesPeek } from "./follow";
import { text } from "./messages";
import styles from "./navigation.module.css";

const LINES_ABOVE = 6;
const LINES_BELOW = 40;

export function Places({ kind, at, found, back }: PlacesPeek) {
  const answer = (wait: boolean) => ({
    queryKey: ["peek", kind, at, wait],
    queryFn: () => ask(kind, { ...at, wait }),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const first = useQuery<Locations, Failure>({ ...answer(false), initialData: found });
  // The index's answer stands in until the server has its own.
  const exact = useQuery<Locations, Failure>({
    ...answer(true),
    enabled: first.data?.server?.kind === "starting",
  });
  const query = exact.data ? exact : first;
  const { name = at.name ?? "", byName, truncated, server, locations = [] } = query.data ?? {};
  const facts = [
    !isPresent(at) && text.earlier,
    truncated && text.truncated,
    server && (server.kind === "starting" ? text.starting : server.why),
  ].filter(Boolean);
  return (
    <>
      <header>
        <h2 id="peek-title">{text.titles[kind](name)}</h2>
        {locations.length > 1 && <span>{locations.length}</span>}
        {byName && <mark title={text.byNameHint}>{text.byName}</mark>}
        <span className="truncate" title={facts.join(" · ")}>
          {facts.join(" · ")}
        </span>
      </header>
      <QueryView query={query}>
        {({ locations, outside }) =>
          locations.length > 0 ? (
            <List
              key={String(query === exact)}
              kind={kind}
              at={at}
              back={back}
              name={name}
              locations={locations}
            />
          ) : (
            <p className={styles.nothing}>{outside ? text.outside(outside) : text.none[kind]}</p>
          )
        }
      </QueryView>
    </>
  );
}

const STEPS: Record<string, number | undefined> = { ArrowDown: 1, ArrowUp: -1 };

function List({
  kind,
  at,
  back,
  name,
  locations,
}: PlacesPeek & { name: string; locations: CodeLocation[] }) {
  const [index, setIndex] = useState(0);
  const chosen = locations[index];
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => list.current?.focus({ preventScroll: true }), []);
  useEffect(
    () => list.current?.querySelector(`#place-${index}`)?.scrollIntoView({ block: "nearest" }),
    [index],
  );
  const go = isPresent(at) && chosen ? () => open(at, name, chosen, back) : undefined;
  function onKeyDown(event: KeyboardEvent) {
    const by = STEPS[event.key];
    if (by) setIndex(Math.max(0, Math.min(index + by, locations.length - 1)));
    else if (event.key === "Enter") go?.();
    else return;
    event.preventDefault();
  }
  return (
    <div className={styles.places}>
      <div
        ref={list}
        role="listbox"
        aria-label={text.places}
        aria-activedescendant={`place-${index}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        {locations.map((it, nth) => (
          // biome-ignore lint/a11y: the list has the focus, and takes the keys
          <div
            key={`${it.path}:${it.line}:${it.column}`}
            id={`place-${nth}`}
            role="option"
            aria-selected={nth === index}
            title={`${it.path}:${it.line}`}
            onClick={() => setIndex(nth)}
            onDoubleClick={go}
          >
            <p>
              <bdi className="truncate">{`${splitPath(it.path).name}:${it.line}`}</bdi>
              <bdi className="truncate">{it.within}</bdi>
              {kind === "callers" && (
                <em data-changed={it.isChanged}>{it.isChanged ? text.touched : text.untouched}</em>
              )}
            </p>
            <code className="truncate">{it.text}</code>
          </div>
        ))}
      </div>
      {chosen && (
        <section aria-label={chosen.path}>
          <header>
            <bdi className="truncate">{chosen.path}</bdi>
            {go && (
              <Button variant="quiet" onClick={go}>
                {text.open}
              </Button>
            )}
          </header>
          <Excerpt key={`${chosen.path}:${chosen.line}`} at={at} place={chosen} back={back} />
        </section>
      )}
    </div>
  );
}

function Excerpt({
  at,
  place: { path, line },
  back,
}: {
  at: AtName;
  place: CodeLocation;
  back(): void;
}) {
  const { workspace } = at;
  const now = useChanges(workspace).data?.snapshot;
  const snapshot = at.snapshot ?? now;
  const reveal = [
    { side: "new", line: Math.max(1, line - LINES_ABOVE), endLine: line + LINES_BELOW } as const,
  ];
  const query = useHostQuery(
    "fixed",
    "diff.file",
    { workspace, path, from: snapshot, to: snapshot, reveal },
    !!snapshot,
  );
  const surface = useCodeSurface({
    back,
    nameAt(node, offset) {
      const [column, row] = [columnIn(node, offset), elementOf(node)?.closest("[data-row]")];
      return column && row
        ? { workspace, path, snapshot, column, line: Number(row.getAttribute("data-row")) }
        : undefined;
    },
  });
  const reach = useCallback((row: HTMLElement | null) => {
    row?.parentElement?.scrollTo({ top: row.offsetTop - 2 * row.clientHeight });
  }, []);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls only what it can focus
    <div ref={surface} className={styles.excerpt} tabIndex={0}>
      {rowsOf(query.data?.hunks ?? []).map(
        (row) =>
          row.kind === "line" && (
            <CodeLine
              key={row.key}
              ref={row.after === line ? reach : undefined}
              line={row.line}
              numbers={[row.after]}
              data-row={row.after}
              data-meant={row.after === line || undefined}
            />
          ),
      )}
    </div>
  );
}
