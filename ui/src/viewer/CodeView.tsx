import { standardKeymap } from "@codemirror/commands";
import {
  getSearchQuery,
  highlightSelectionMatches,
  type SearchQuery,
  search,
  searchKeymap,
} from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { createPortal } from "react-dom";
import type { Span } from "../protocol/generated";
import { colours, setSpans } from "./colours";
import { editorTheme } from "./editorTheme";
import { FindBar } from "./FindBar";
import styles from "./viewer.module.css";

function wouldEdit({ key, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  if (ctrlKey || metaKey || altKey) return false;
  return key.length === 1 || ["Backspace", "Delete", "Enter"].includes(key);
}

export default function CodeView(props: {
  label: string;
  code: string;
  spans: Span[] | undefined;
  onTyping?(): void;
}) {
  const { label, code, spans } = props;
  const parent = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const [finding, setFinding] = useState<{ panel: HTMLElement; query: SearchQuery }>();
  const refuse = useEffectEvent(() => {
    props.onTyping?.();
    return true;
  });

  useEffect(() => {
    const made = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        EditorState.readOnly.of(true),
        // Spans count every character, so a stray carriage return must stay one.
        EditorState.lineSeparator.of("\n"),
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.domEventHandlers({
          keydown: (event) => wouldEdit(event) && refuse(),
          beforeinput: () => refuse(),
          paste: () => refuse(),
        }),
        keymap.of([...searchKeymap, ...standardKeymap]),
        lineNumbers(),
        drawSelection(),
        highlightSpecialChars(),
        highlightSelectionMatches(),
        EditorView.lineWrapping,
        search({
          createPanel({ state }) {
            const panel = document.createElement("div");
            return {
              dom: panel,
              top: true,
              mount: () => setFinding({ panel, query: getSearchQuery(state) }),
              update(update) {
                const query = getSearchQuery(update.state);
                if (query !== getSearchQuery(update.startState)) setFinding({ panel, query });
              },
              destroy: () => setFinding(undefined),
            };
          },
        }),
        colours,
        editorTheme,
      ],
    });
    setView(made);
    return () => made.destroy();
  }, [label]);

  useEffect(() => {
    if (!view) return;
    const { doc, selection } = view.state;
    const { scrollTop } = view.scrollDOM;
    view.dispatch({
      changes: { from: 0, to: doc.length, insert: code },
      selection: { anchor: Math.min(selection.main.head, code.length) },
    });
    view.requestMeasure({
      read: () => {},
      write: () => view.scrollDOM.scrollTo({ top: scrollTop }),
    });
  }, [view, code]);

  useEffect(() => {
    if (spans && code) view?.dispatch({ effects: setSpans.of(spans) });
  }, [view, spans, code]);

  return (
    <>
      <div ref={parent} className={styles.code} />
      {view &&
        finding &&
        createPortal(<FindBar view={view} query={finding.query} />, finding.panel)}
    </>
  );
}
