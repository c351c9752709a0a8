// Specs share one tab, so that following links leaves no trail of them.
import * as z from "zod/mini";
import type { RelPath, WorkspaceId } from "../../host/generated";
import { documents, replaceDocument, showDocument, tabOf, useShown } from "../../model/layout";
import { remembered } from "../../model/remembered";

export const SPEC = "spec";
const MAX_TRAIL = 50;

export const specView = remembered("spec.view", z.enum(["preview", "source", "graph"]), "preview");
export const trail = remembered("spec.trail", z.array(z.string()), []);

function replaceSpec(workspace: WorkspaceId, path: RelPath): void {
  const next = { kind: SPEC, argument: path };
  replaceDocument(
    workspace,
    documents.get(workspace).find((each) => each.kind === SPEC) ?? next,
    next,
  );
}

export function showSpec(workspace: WorkspaceId, path: RelPath): void {
  const before = documents.get(workspace).find((each) => each.kind === SPEC)?.argument;
  if (before !== undefined && before !== path) {
    trail.set([...trail.get(workspace), before].slice(-MAX_TRAIL), workspace);
  }
  replaceSpec(workspace, path);
}

export function goBack(workspace: WorkspaceId): void {
  const before = trail.get(workspace).at(-1);
  trail.set(trail.get(workspace).slice(0, -1), workspace);
  if (before !== undefined) replaceSpec(workspace, before);
}

export function useCurrentSpec(workspace: WorkspaceId): RelPath | undefined {
  const open = documents.useValue(workspace).find((each) => each.kind === SPEC);
  return useShown(workspace, open ? tabOf(open) : "") ? open?.argument : undefined;
}

export const COVERAGE = "coverage";

export const showCoverage = (workspace: WorkspaceId) =>
  showDocument(workspace, { kind: COVERAGE, argument: "" });
