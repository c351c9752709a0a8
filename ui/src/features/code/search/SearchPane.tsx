import { ChevronDown, ChevronRight, RotateCw, SearchX, Square, TextSearch } from "lucide-react";
import { type KeyboardEvent, useMemo, useRef, useState } from "react";
import { IconButton } from "../../../base/components/Button";
import { EmptyState } from "../../../base/components/EmptyState";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { Input } from "../../../base/components/Field";
import { Marked } from "../../../base/components/Marked";
import { MatchOptions } from "../../../base/components/MatchOptions";
import { type TreeRow, TreeRows } from "../../../base/components/TreeRows";
import { splitPath } from "../../../base/i18n/format";
import type { InWorkspace } from "../../../extension/slots";
import type { FileHits, Hit, RelPath } from "../../../host/generated";
import { useFocusOnShow } from "../../../model/layout";
import { showFile } from "../viewer/showFile";
import { text } from "./messages";
import styles from "./search.module.css";
import { type SearchForm, searchForm } from "./searchForm";
import { type Results, useSearch } from "./useSearch";

type Row = TreeRow & { file: FileHits; hit?: Hit };

function rowsOf(files: FileHits[], folded: RelPath[]): Row[] {
  return files.flatMap((file) => {
    const { path } = file;
    const open = !folded.includes(path);
    const hits = (open ? file.hits : []).map((hit) => {
      const key = `${path}:${hit.line}`;
      return { key, tip: key, depth: 1, file, hit };
    });
    return [{ key: path, tip: path, depth: 0, open, file }, ...hits];
  });
}

function summaryOf({ files, done, truncated, stopped }: Results): string {
  const lines = files.reduce((sum, { hits }) => sum + hits.length, 0);
  if (!done) return text.searching;
  if (truncated) return text.truncated(lines);
  return stopped ? text.stopped(lines) : lines > 0 ? text.summary(lines, files.length) : "";
}

export function SearchPane({ workspace: { id: workspace } }: InWorkspace) {
  const now = searchForm.useValue(workspace);
  const change = (part: Partial<SearchForm>) => searchForm.set({ ...now, ...part }, workspace);
  const { results, stop, again } = useSearch(workspace, now);
  const [folded, setFolded] = useState<RelPath[]>([]);
  const [cursor, setCursor] = useState<string>();
  const rows = useMemo(() => rowsOf(results.files, folded), [results.files, folded]);
  const field = useRef<HTMLInputElement>(null);
  const tree = useRef<HTMLDivElement>(null);
  useFocusOnShow("search", () => {
    field.current?.focus();
    field.current?.select();
  });

  function onKeyDown({ key, nativeEvent }: KeyboardEvent) {
    if (nativeEvent.isComposing) return;
    if (key === "Enter") again();
    if (key === "Escape" && !results.done) stop();
    if (key !== "ArrowDown") return;
    if (!rows.some((row) => row.key === cursor)) setCursor(rows.find((row) => row.hit)?.key);
    tree.current?.focus();
  }
  function activate({ file: { path }, hit, open }: Row) {
    if (!hit) return setFolded(open ? [...folded, path] : folded.filter((each) => each !== path));
    const [from, to] = hit.marks[0] ?? [0, 0];
    return showFile(workspace, path, {
      line: hit.line,
      columns: [hit.offset + from, hit.offset + to],
      holds: { text: hit.text, from: hit.offset },
    });
  }

  return (
    <div className={styles.pane}>
      <search className={styles.fields}>
        <Input
          ref={field}
          aria-label={text.query}
          placeholder={text.query}
          value={now.query}
          onChange={(event) => change({ query: event.target.value })}
          onKeyDown={onKeyDown}
        />
        <div>
          <Input
            aria-label={text.files}
            title={text.files}
            placeholder="src, *.ts, !*.md"
            value={now.files}
            onChange={(event) => change({ files: event.target.value })}
            onKeyDown={onKeyDown}
          />
          <MatchOptions value={now} onChange={change} />
        </div>
        {results.failure && <ErrorNotice failure={results.failure} />}
        {now.query && !results.failure && (
          <div>
            <p role="status">{summaryOf(results)}</p>
            <IconButton
              icon={results.done ? RotateCw : Square}
              label={results.done ? text.again : text.stop}
              onClick={results.done ? again : stop}
            />
          </div>
        )}
      </search>
      {rows.length > 0 ? (
        <TreeRows
          ref={tree}
          label={text.results}
          rows={rows}
          cursor={cursor}
          onCursor={setCursor}
          onActivate={activate}
        >
          {(row) => (row.hit ? <Line {...row.hit} /> : <FileRow {...row} key={row.key} />)}
        </TreeRows>
      ) : !now.query ? (
        <EmptyState icon={TextSearch} title={text.idle} hint={text.idleHint} />
      ) : (
        results.done &&
        !results.failure &&
        !results.stopped && (
          <EmptyState icon={SearchX} title={text.nothing} hint={text.nothingHint} />
        )
      )}
    </div>
  );
}

function FileRow({ file, open }: Row) {
  const { folder, name } = splitPath(file.path);
  const Icon = open ? ChevronDown : ChevronRight;
  return (
    <>
      <Icon aria-hidden />
      <span className={styles.file}>
        <bdi>{name}</bdi> <bdi>{folder}</bdi>
      </span>
      <span className={styles.number}>{file.hits.length}</span>
    </>
  );
}

/** How many characters of a line show before its first match, since the pane is narrow. */
const LEAD = 14;

function Line({ text: line, marks, line: number }: Hit) {
  const first = marks[0]?.[0] ?? 0;
  const indent = Math.min(first, line.length - line.trimStart().length);
  const lead = [...line.slice(indent, first)].slice(-LEAD).join("");
  const start = first - lead.length;
  return (
    <>
      <bdi className={styles.line}>
        {start > indent && "…"}
        <Marked
          text={line.slice(start)}
          marks={marks.map(([from, to]) => [from - start, to - start])}
        />
      </bdi>
      <span className={styles.number}>{number}</span>
    </>
  );
}
