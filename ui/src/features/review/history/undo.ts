// An undo first asks about the files that changed while a command ran: the person may have saved one.
import { create } from "zustand";
import { call } from "../../../host/client/calls";
import type { AtEntry, RelPath, WorkspaceId } from "../../../host/generated";

/** An undo of `steps`, of a chat's turns `since` a message, or else of the latest turn. */
export interface Undo {
  workspace: WorkspaceId;
  steps?: number[];
  since?: AtEntry;
  /** Undoes all but these files, and tells the person how it ended. */
  perform(keep: RelPath[]): Promise<void>;
}

/** An undo, and the files that it is to leave as they are. */
export interface UndoChoice {
  undo: Undo;
  keep: RelPath[];
}

export type KeepQuestion = UndoChoice & { byCommands: RelPath[] };

export const useKeepQuestion = create<KeepQuestion | null>(() => null);

/** Undoes at once, or opens the question of what to keep. */
export async function startUndo(undo: Undo, keep: RelPath[] = []): Promise<void> {
  const { workspace, steps, since } = undo;
  const { byCommands } = await call("history.plan", { workspace, steps, since }, true);
  if (byCommands.length === 0) await undo.perform(keep);
  else useKeepQuestion.setState({ undo, keep, byCommands }, true);
}
