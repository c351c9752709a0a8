import { columnIn, elementOf, useCodeSurface } from "../../../extension/codeSurfaces";
import { moveTo } from "../reading/reader";
import { spotAt } from "./actions";
import type { FileProps } from "./FileLines";
import { resumeReview } from "./jump";

/** Makes the names in a file's diff live, each in the snapshot of its own side. */
export function useDiffSurface({ workspace, file, from, to }: FileProps) {
  return useCodeSurface({
    nameAt(node, offset) {
      const [element, column] = [elementOf(node), columnIn(node, offset)];
      const spot = element && spotAt(element);
      if (!spot || !column) return undefined;
      const { line, side } = spot;
      return side === "old"
        ? { workspace, path: file.oldPath ?? file.path, snapshot: from, line, column }
        : { workspace, path: file.path, snapshot: to, line, column };
    },
    back({ line, snapshot }) {
      resumeReview(workspace);
      const spot = line ? ({ side: snapshot === to ? "new" : "old", line } as const) : undefined;
      moveTo(workspace, { path: file.path, spot }, "nearest");
    },
  });
}
