import {
  closeSearchPanel,
  findNext,
  findPrevious,
  SearchQuery,
  setSearchQuery,
} from "@codemirror/search";
import type { EditorState } from "@codemirror/state";
import { type EditorView, runScopeHandlers } from "@codemirror/view";
import { ArrowDown, ArrowUp, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { IconButton } from "../../../base/components/Button";
import { Input } from "../../../base/components/Field";
import { MatchOptions } from "../../../base/components/MatchOptions";
import { text } from "./messages";
import styles from "./viewer.module.css";

/** Matches are counted up to here, so that counting never holds the window up. */
const MAX_COUNTED = 1000;

function matchesOf(state: EditorState, query: SearchQuery): number[] {
  const starts: number[] = [];
  if (!query.valid) return starts;
  const cursor = query.getCursor(state);
  for (let next = cursor.next(); !next.done && starts.length < MAX_COUNTED; next = cursor.next()) {
    starts.push(next.value.from);
  }
  return starts;
}

/**
 * Selects the nearest match. `findNext` would also select the field's text, so that the next
 * letter replaced it.
 */
function selectNearest(view: EditorView, query: SearchQuery): void {
  const ahead = query.getCursor(view.state, view.state.selection.main.from).next();
  const match = ahead.done ? query.getCursor(view.state).next() : ahead;
  if (match.done) return;
  const { from, to } = match.value;
  view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
}

/** Once typing pauses, goes to the nearest match and counts them all. */
function useMatches(view: EditorView, query: SearchQuery): number[] | undefined {
  const [found, setFound] = useState<{ query: SearchQuery; starts: number[] }>();
  const lastQuery = useRef(query);
  const { doc } = view.state;
  useEffect(() => {
    const timer = setTimeout(() => {
      const starts = doc === view.state.doc ? matchesOf(view.state, query) : [];
      setFound({ query, starts });
      if (lastQuery.current === query || starts.length === 0) return;
      lastQuery.current = query;
      selectNearest(view, query);
    }, 100);
    return () => clearTimeout(timer);
  }, [view, query, doc]);
  return found?.query === query ? found.starts : undefined;
}

/** CodeMirror's search, with the window's own controls. */
export function FindBar({ view, query }: { view: EditorView; query: SearchQuery }) {
  function change(part: Partial<SearchQuery>) {
    view.dispatch({ effects: setSearchQuery.of(new SearchQuery({ ...query, ...part })) });
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Enter") (event.shiftKey ? findPrevious : findNext)(view);
    else if (runScopeHandlers(view, event.nativeEvent, "search-panel")) event.preventDefault();
  }
  const starts = useMatches(view, query);
  const place = (starts?.indexOf(view.state.selection.main.from) ?? 0) + 1;
  const count = starts && text.found(place, starts.length, starts.length === MAX_COUNTED);
  const disabled = !query.valid;
  return (
    <search className={styles.find}>
      <Input
        data-repeatable
        // CodeMirror focuses the field with this attribute when Find is asked for again.
        main-field="true"
        autoFocus
        aria-label={text.find}
        placeholder={text.find}
        value={query.search}
        onFocus={(event) => event.target.select()}
        onChange={(event) => change({ search: event.target.value })}
        onKeyDown={onKeyDown}
      />
      <output>{query.search && (query.valid ? count : text.badPattern)}</output>
      <MatchOptions value={query} onChange={change} />
      <IconButton
        icon={ArrowUp}
        data-repeatable
        label={text.previous}
        keys="Shift+Enter"
        disabled={disabled}
        onClick={() => findPrevious(view)}
      />
      <IconButton
        icon={ArrowDown}
        data-repeatable
        label={text.next}
        keys="Enter"
        disabled={disabled}
        onClick={() => findNext(view)}
      />
      <IconButton icon={X} label={text.closeFind} onClick={() => closeSearchPanel(view)} />
    </search>
  );
}
