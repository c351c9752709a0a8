// Which name the pointer or the cursor is on.
import { type CodeSurface, surfaceAround } from "../../../extension/codeSurfaces";
import type { AtName } from "../../../host/generated";

export interface Target {
  at: AtName;
  /** Empty between names. */
  word: string;
  box: DOMRect;
  surface: CodeSurface;
}

const BEFORE = /[\p{L}\p{N}_]*$/u;
const AFTER = /^[\p{L}\p{N}_]*/u;

function targetIn(node: Node, offset: number): Target | undefined {
  const surface = surfaceAround(node);
  if (!surface) return undefined;
  const all = node instanceof Text ? node.data : "";
  const before = BEFORE.exec(all.slice(Math.max(0, offset - 200), offset))?.[0] ?? "";
  const word = before + (AFTER.exec(all.slice(offset))?.[0] ?? "");
  const start = offset - before.length;
  const at = surface.nameAt(node, start);
  if (!at) return undefined;
  const range = new Range();
  range.setStart(node, start);
  range.setEnd(node, start + word.length);
  const box = (node instanceof Element ? node : range).getBoundingClientRect();
  return {
    at: at.path ? at : { ...at, name: word },
    word: /^\d/.test(word) ? "" : word,
    box,
    surface,
  };
}

export function targetAt({ clientX: x, clientY: y }: { clientX: number; clientY: number }) {
  const caret = document.caretPositionFromPoint?.(x, y);
  const range = caret ? undefined : document.caretRangeFromPoint?.(x, y);
  const node = caret?.offsetNode ?? range?.startContainer;
  const target = node && targetIn(node, caret?.offset ?? range?.startOffset ?? 0);
  if (!target) return undefined;
  // The caret goes to the nearest text, however far that is.
  const { left, right, top, bottom } = target.box;
  return x >= left && x <= right && y >= top - 4 && y <= bottom + 4
    ? target
    : { ...target, word: "" };
}

export function targetAtCursor(): Target | undefined {
  const { anchorNode, anchorOffset = 0 } = getSelection() ?? {};
  const isShown = anchorNode && !anchorNode.parentElement?.closest("[inert]");
  return isShown ? targetIn(anchorNode, anchorOffset) : undefined;
}
