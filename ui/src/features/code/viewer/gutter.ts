import type { BlockInfo, EditorView } from "@codemirror/view";

/** A press on a line's number selects the line, and a drag or Shift selects more. */
export function selectLines(view: EditorView, pressed: BlockInfo, event: Event, done: () => void) {
  if (!(event instanceof MouseEvent) || event.button !== 0) return false;
  const { doc, selection } = view.state;
  const first = doc.lineAt(event.shiftKey ? selection.main.anchor : pressed.from);
  function extend({ clientY }: MouseEvent) {
    const last = view.state.doc.lineAt(view.lineBlockAtHeight(clientY - view.documentTop).from);
    const [anchor, head] = last.from < first.from ? [first.to, last.from] : [first.from, last.to];
    view.dispatch({ selection: { anchor: Math.min(anchor, view.state.doc.length), head } });
  }
  const dragging = new AbortController();
  const release = () => {
    dragging.abort();
    done();
  };
  window.addEventListener("mousemove", extend, { signal: dragging.signal });
  window.addEventListener("mouseup", release, { signal: dragging.signal });
  extend(event);
  view.focus();
  return true;
}
