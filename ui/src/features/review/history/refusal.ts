import { create } from "zustand";
import type { RelPath, WorkspaceId } from "../../../host/generated";
import type { UndoChoice } from "./undo";

/** An undo, a redo or a revert that met a conflict, and so changed nothing. */
export interface Refusal {
  workspace: WorkspaceId;
  paths: RelPath[];
  laterSteps: number[];
  /** Set if it was an undo, which can be tried again. */
  tried?: UndoChoice;
}

export const useRefusal = create<Refusal | null>(() => null);
