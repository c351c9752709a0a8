import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { Span } from "../protocol/generated";

export const setSpans = StateEffect.define<Span[]>();

const spansField = StateField.define<Span[]>({
  create: () => [],
  update: (spans, { effects, docChanged }) =>
    effects.findLast((effect) => effect.is(setSpans))?.value ?? (docChanged ? [] : spans),
});

// Only what is in view gets decorations, so a long file costs no more than a short one.
function paint(view: EditorView) {
  const inView = ([from, to]: Span) =>
    from < to && view.visibleRanges.some((range) => from < range.to && to > range.from);
  const marks = view.state
    .field(spansField)
    .filter(inView)
    .map(([from, to, token]) => Decoration.mark({ class: `token-${token}` }).range(from, to));
  return Decoration.set(marks, true);
}

export const colours = [spansField, EditorView.decorations.of(paint)];
