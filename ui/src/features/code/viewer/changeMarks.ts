// Marks the numbers of the lines that the task has changed.
import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { GutterMarker, gutterLineClass } from "@codemirror/view";
import type { Run } from "../../../extension/views/diff/rows";

class Mark extends GutterMarker {
  override elementClass: string;
  constructor(kind: string) {
    super();
    this.elementClass = `cm-line-${kind}`;
  }
}

const [ADDED, REMOVED] = [new Mark("added"), new Mark("removed")];

export const setChanges = StateEffect.define<Run[]>();

export const changeMarks = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(before, { changes, effects, newDoc }) {
    const runs = effects.find((it) => it.is(setChanges))?.value;
    if (!runs) return before.map(changes);
    const start = (line: number) => newDoc.line(Math.min(line, newDoc.lines)).from;
    const marks = runs.flatMap(({ newStart, newLines }) =>
      newLines === 0
        ? REMOVED.range(start(newStart))
        : Array.from({ length: newLines }, (_, nth) => ADDED.range(start(newStart + nth))),
    );
    return RangeSet.of(marks, true);
  },
  provide: (field) => gutterLineClass.from(field),
});
