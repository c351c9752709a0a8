import { type ChangeDesc, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { Highlighted } from "../../../host/generated";

export const setColours = StateEffect.define<Highlighted>();

interface Colours extends Highlighted {
  /** Where each span ends. */
  ends: Uint32Array;
  /** How the text has changed since. The old colours move along until new ones come. */
  since?: ChangeDesc;
}

function unpack(colours: Highlighted): Colours {
  const { runs } = colours;
  const ends = new Uint32Array(runs.length / 3);
  for (let span = 0, end = 0; span < ends.length; span++) {
    end += (runs[3 * span] ?? 0) + (runs[3 * span + 1] ?? 0);
    ends[span] = end;
  }
  return { ...colours, ends };
}

const field = StateField.define<Colours | undefined>({
  create: () => undefined,
  update(colours, { effects, docChanged, changes }) {
    const fresh = effects.findLast((effect) => effect.is(setColours));
    if (fresh) return unpack(fresh.value);
    if (!colours || !docChanged) return colours;
    return { ...colours, since: colours.since?.composeDesc(changes) ?? changes.desc };
  },
});

function firstPast(ends: Uint32Array, position: number): number {
  let [low, high] = [0, ends.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ends[middle] ?? 0) <= position) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Only what is in view gets decorations, so a long file costs no more than a short one.
function paint(view: EditorView) {
  const colours = view.state.field(field);
  if (!colours) return Decoration.none;
  const { ends, runs, classes, since } = colours;
  const marks = classes.map((token) => Decoration.mark({ class: `token-${token}` }));
  const back = since?.invertedDesc;
  const ranges: Range<Decoration>[] = [];
  let span = 0;
  for (const { from, to } of view.visibleRanges) {
    const [first, last] = [back?.mapPos(from, -1) ?? from, back?.mapPos(to, 1) ?? to];
    for (span = Math.max(span, firstPast(ends, first)); span < ends.length; span++) {
      const end = ends[span] ?? 0;
      const start = end - (runs[3 * span + 1] ?? 0);
      if (start >= last) break;
      const mark = marks[runs[3 * span + 2] ?? 0];
      if (mark) ranges.push(mark.range(start, end));
    }
  }
  const painted = Decoration.set(ranges);
  return since ? painted.map(since) : painted;
}

export const colouring = [field, EditorView.decorations.of(paint)];
