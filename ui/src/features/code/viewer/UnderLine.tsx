import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import { type ReactNode, useLayoutEffect, useState } from "react";
import { createPortal } from "react-dom";
import styles from "./viewer.module.css";

/** A widget for React to draw into. Its element outlives being scrolled out of the page. */
class Holder extends WidgetType {
  readonly element = document.createElement("div");
  toDOM() {
    return this.element;
  }
}

const put = StateEffect.define<{ holder: Holder; line: number | null }>();

export const underLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(before, { changes, effects, newDoc }) {
    let holders = before.map(changes);
    for (const effect of effects) {
      if (!effect.is(put)) continue;
      const { holder, line } = effect.value;
      const under =
        line === null ? [] : [newDoc.line(Math.max(1, Math.min(line, newDoc.lines))).to];
      holders = holders.update({
        filter: (_from, _to, { spec }) => spec.widget !== holder,
        add: under.map((at) =>
          Decoration.widget({ widget: holder, block: true, side: 1 }).range(at),
        ),
      });
    }
    return holders;
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function UnderLine(props: {
  view: EditorView;
  line: number;
  version: string;
  children: ReactNode;
}) {
  const { view, line, version } = props;
  const [holder] = useState(() => new Holder());
  // Its content comes once it is in the page, since only there can it take the focus.
  const [placed, setPlaced] = useState(false);
  useLayoutEffect(() => {
    // A new version may have removed the line that held it.
    if (version) view.dispatch({ effects: put.of({ holder, line }) });
    setPlaced(true);
  }, [view, holder, line, version]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => view.requestMeasure());
    observer.observe(holder.element);
    return () => {
      observer.disconnect();
      const focused = holder.element.contains(document.activeElement);
      view.dispatch({ effects: put.of({ holder, line: null }) });
      if (focused) view.focus();
    };
  }, [view, holder]);
  return (
    placed && createPortal(<div className={styles.underLine}>{props.children}</div>, holder.element)
  );
}
