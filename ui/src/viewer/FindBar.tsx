import {
  closeSearchPanel,
  findNext,
  findPrevious,
  SearchQuery,
  setSearchQuery,
} from "@codemirror/search";
import { type EditorView, runScopeHandlers } from "@codemirror/view";
import { ArrowDown, ArrowUp, CaseSensitive, Regex, WholeWord, X } from "lucide-react";
import type { KeyboardEvent } from "react";
import { IconButton } from "../components/Button";
import { Input } from "../components/Field";
import { text } from "./messages";
import styles from "./viewer.module.css";

const OPTIONS = [
  ["caseSensitive", CaseSensitive],
  ["wholeWord", WholeWord],
  ["regexp", Regex],
] as const;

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
  const disabled = !query.valid;
  return (
    <search className={styles.find}>
      <Input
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
      {OPTIONS.map(([option, icon]) => (
        <IconButton
          key={option}
          icon={icon}
          label={text.findOptions[option]}
          aria-pressed={query[option]}
          onClick={() => change({ [option]: !query[option] })}
        />
      ))}
      <IconButton
        icon={ArrowUp}
        label={text.previous}
        keys="Shift+Enter"
        disabled={disabled}
        onClick={() => findPrevious(view)}
      />
      <IconButton
        icon={ArrowDown}
        label={text.next}
        keys="Enter"
        disabled={disabled}
        onClick={() => findNext(view)}
      />
      <IconButton icon={X} label={text.closeFind} onClick={() => closeSearchPanel(view)} />
    </search>
  );
}
