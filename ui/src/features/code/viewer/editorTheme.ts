import { EditorView } from "@codemirror/view";

export const editorTheme = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--code-size)" },
  "&.cm-focused, .cm-content": { outline: "none" },
  ".cm-scroller": {
    fontFamily: "var(--mono)",
    fontVariantLigatures: "none",
    lineHeight: "var(--code-line)",
  },
  ".cm-content": { padding: "var(--space-2) 0" },
  ".cm-gutters": { border: "none", background: "var(--surface)", color: "var(--ink-faint)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "48px", padding: "0 var(--space-3)" },
  ".cm-lineNumbers": { cursor: "pointer" },
  ".cm-activeLineGutter": { background: "var(--hover)", color: "var(--ink)" },
  ".cm-specialChar": { color: "var(--red)" },
  ".cm-cursor": { borderColor: "var(--ink)" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground":
    { background: "var(--accent-wash)" },
  ".cm-selectionMatch": { background: "var(--selected)" },
  ".cm-searchMatch": { background: "var(--amber-wash)", outline: "1px solid var(--line-strong)" },
  ".cm-searchMatch-selected": { outlineColor: "var(--amber)" },
  ".cm-panels": {
    zIndex: 1,
    borderColor: "var(--line)",
    background: "var(--chrome)",
    color: "var(--ink)",
  },
});
