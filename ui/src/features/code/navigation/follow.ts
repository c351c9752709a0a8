// Following a name: to its definition at once where there is no doubt, and otherwise into a peek.
import { create } from "zustand";
import { toast } from "../../../base/feedback/toasts";
import { surfaceAround } from "../../../extension/codeSurfaces";
import { call } from "../../../host/client/calls";
import { queries } from "../../../host/client/queries";
import type { AtFunction, AtLine, AtName, CodeLocation, Locations } from "../../../host/generated";
import { changesOf } from "../../../model/changes";
import { showFile } from "../viewer/showFile";
import { askForDiagnosticsAgain } from "./Diagnostics";
import { goAlong } from "./history";
import { text } from "./messages";
import type { Target } from "./target";

export type Question = keyof typeof text.titles;

export interface PlacesPeek {
  kind: Question;
  at: AtFunction;
  /** What was found before it opened. */
  found?: Locations;
  back(): void;
}

export type Peek = (PlacesPeek | { kind: "origin"; at: AtLine }) & { box: DOMRect };

export const usePeek = create<Peek | null>(() => null);
export const closePeek = () => usePeek.setState(null, true);

export async function ask(kind: Question, at: AtFunction): Promise<Locations> {
  const found = await call(`code.${kind}`, at, true);
  askForDiagnosticsAgain(at.workspace);
  return found;
}

/** Whether a name is in the files as they are now, which are those that the viewer shows. */
export function isPresent({ workspace, snapshot }: AtName): boolean {
  return !snapshot || snapshot === queries.getQueryData(changesOf(workspace).queryKey)?.snapshot;
}

export function open({ workspace }: AtName, name: string, to: CodeLocation, back: () => void) {
  const { path, line, column } = to;
  const columns: [number, number] = [column - 1, column - 1 + name.length];
  closePeek();
  goAlong(workspace, { back, forward: () => showFile(workspace, path, { line, columns }) });
}

export function peek(kind: Question, { at, box, surface }: Target, found?: Locations): void {
  usePeek.setState({ kind, at, box, found, back: () => surface.back(at) }, true);
}

export async function goToDefinition(target: Target): Promise<void> {
  const { at, surface } = target;
  const found = await ask("definition", at);
  const [only, ...others] = found.locations;
  if (!only || others.length > 0 || !isPresent(at)) return peek("definition", target, found);
  const isThere = only.path === at.path && only.line === at.line && only.column === at.column;
  if (isThere) return peek("references", target);
  open(at, found.name, only, () => surface.back(at));
  if (found.byName) toast({ message: text.byName, detail: text.byNameHint });
}

export function showOrigin({ at: { workspace, path, line, snapshot }, box }: Target): void {
  if (path && line)
    usePeek.setState({ kind: "origin", at: { workspace, path, line, snapshot }, box }, true);
}

export function showCallers(at: AtFunction, under: Element): void {
  const [surface, box] = [surfaceAround(under), under.getBoundingClientRect()];
  usePeek.setState({ kind: "callers", at, box, back: () => surface?.back(at) }, true);
}
