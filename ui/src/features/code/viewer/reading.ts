// What the source view and the preview have in common, so that one set of commands serves both.

import type { Ref } from "react";
import * as z from "zod/mini";
import type { FileSpot } from "../../../extension/api";
import type { LineMark } from "../../../extension/slots";
import type { AtPath, WorkspaceId } from "../../../host/generated";
import { currentDocument, documents, tabOf } from "../../../model/layout";
import { remembered } from "../../../model/remembered";

export const wrapping = remembered("viewer.wrap", z.boolean(), true);
export const outlining = remembered("viewer.outline", z.boolean(), false);

/** The lines that the cursor or the selection is on. */
export interface Selected {
  line: number;
  endLine: number;
  empty: boolean;
}

export interface Reader {
  focus(): void;
  goTo(spot: FileSpot): void;
  selectedText(): string;
}

export interface ReaderProps {
  ref: Ref<Reader>;
  at: AtPath;
  notes: LineMark[];
  /** The line to have at the top at first. */
  startAt: number;
  onScrolled(topLine: number): void;
  onSelected(selected: Selected): void;
  onTyping(): void;
}

/** What the commands can do to an open file. A view leaves out what it cannot do. */
export type FileActions = Partial<
  Record<
    | "find"
    | "togglePreview"
    | "quote"
    | "comment"
    | "commentOnSelection"
    | "commentOnFile"
    | "copy"
    | "edit",
    () => unknown
  >
> & { goTo(spot: FileSpot): void };

/** The actions of each open file, by tab. */
export const openFiles = new Map<string, () => FileActions>();

export function currentFileActions(workspace: WorkspaceId): FileActions | undefined {
  const shown = currentDocument(workspace);
  return shown && openFiles.get(tabOf(shown))?.();
}

const topLines = remembered("viewer.lines", z.array(z.tuple([z.string(), z.number()])), []);

export const topLineOf = ({ workspace, path }: AtPath) =>
  topLines.get(workspace).find(([each]) => each === path)?.[1] ?? 1;

export function keepTopLine({ workspace, path }: AtPath, line: number): void {
  const open = new Set(documents.get(workspace).map(({ argument }) => argument));
  const others = topLines.get(workspace).filter(([each]) => each !== path && open.has(each));
  topLines.set([...others, [path, line]], workspace);
}
