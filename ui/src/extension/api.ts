// What one feature does for the others. The shell supplies all of it, or fails the type check.

import type { ComponentType, ReactNode } from "react";
import type {
  AtFunction,
  AtPath,
  Comment,
  Drift,
  RelPath,
  Replayed,
  ReviewScope,
  Script,
  SpecProblem,
  TerminalId,
  WorkspaceId,
} from "../host/generated";

export interface FileSpot {
  line?: number;
  /** In UTF-16 units of the line. */
  columns?: [from: number, to: number];
  /** What the line holds at a column. If lines have come or gone since, the nearest that does is meant. */
  holds?: { text: string; from: number };
  /** The name of a heading. */
  anchor?: string;
}

export interface FeatureApi {
  /** Opens a file in the viewer, at a line or a spot. */
  showFile(workspace: WorkspaceId, path: RelPath, at?: number | FileSpot): void;
  /** Lists what calls a function, under an element. */
  showCallers(at: AtFunction, under: Element): void;
  openInEditor(at: AtPath, line?: number): void;
  /** Shows the review of a scope, by default of everything. */
  showReview(workspace: WorkspaceId, path?: RelPath, scope?: ReviewScope): void;
  /** Says how a patch to the files ended, and offers Undo. */
  reportPatch(workspace: WorkspaceId, outcome: Replayed): void;
  showScript(workspace: WorkspaceId, script: Script): void;
  showTerminal(workspace: WorkspaceId, terminal: TerminalId): void;
  askToUpdateSpecs(
    workspace: WorkspaceId,
    drifted: Drift[],
    problems: SpecProblem[],
  ): Promise<void>;
  /** Shows what waits for trust in a workspace's project. */
  reviewTrust(workspace: WorkspaceId): void;
  /** Asks for a folder on the host's machine. Null if the person cancels. */
  chooseFolder(title: string): Promise<string | null>;
  /** A file's source, inside the tab of another kind of document. */
  FileSource: ComponentType<{ at: AtPath; tab: string }>;
  /** Lets the Markdown inside it link to a workspace's files, and show its images. */
  FileLinks: ComponentType<{ workspace: WorkspaceId; children: ReactNode }>;
  /** Comments of the review, each with its place and its buttons. */
  Threads: ComponentType<{ workspace: WorkspaceId; comments: Comment[] }>;
  /** An image of a workspace, on which the person can drag an area to comment on it. */
  PictureComments: ComponentType<{ at: AtPath; surface: "file" | "review"; children: ReactNode }>;
  /** A long text to read and search. */
  TextView: ComponentType<{ label: string; code: string }>;
}

/** Set before anything is drawn, so use it inside functions and not while a module loads. */
export let features: FeatureApi;

export function provide(api: FeatureApi): void {
  features = api;
}
