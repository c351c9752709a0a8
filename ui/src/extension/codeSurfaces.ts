// The parts of the window that show code, so that one set of gestures works on a name in any of them.
import { useCallback, useLayoutEffect, useRef } from "react";
import type { AtName } from "../host/generated";

export interface CodeSurface {
  /** The name at a place in its text, if that is code. */
  nameAt(node: Node, offset: number): AtName | undefined;
  /** Brings the person back here, after they followed that name. */
  back(from: AtName): void;
}

const surfaces = new WeakMap<Element, () => CodeSurface>();

/** The ref for an element that shows code. */
export function useCodeSurface(surface: CodeSurface) {
  const latest = useRef(surface);
  useLayoutEffect(() => {
    latest.current = surface;
  });
  return useCallback((element: Element | null) => {
    if (!element) return;
    element.setAttribute("data-code", "");
    surfaces.set(element, () => latest.current);
  }, []);
}

export const elementOf = (node: Node) => (node instanceof Element ? node : node.parentElement);

export function surfaceAround(node: Node): CodeSurface | undefined {
  const element = elementOf(node)?.closest("[data-code]");
  return element ? surfaces.get(element)?.() : undefined;
}

/** The column, from 1, of a place in a line of a diff. None in a line that is cut. */
export function columnIn(node: Node, offset: number): number | undefined {
  const code = elementOf(node)?.closest("[data-change] > code");
  if (!code || code.querySelector(":scope > em")) return undefined;
  const range = new Range();
  range.setStart(code, 0);
  range.setEnd(node, offset);
  return range.toString().length + 1;
}
