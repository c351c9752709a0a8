// Landings and pushes. They outlive their dialog, since a check can take minutes.
import { create } from "zustand";
import { type Failure, failureOf } from "../../../base/feedback/failure";
import { reportFailure, toast } from "../../../base/feedback/toasts";
import { openInBrowser } from "../../../base/platform/desktop";
import { call } from "../../../host/client/calls";
import { filesOf, refresh } from "../../../host/client/queries";
import type { Land, Landing, Push, Pushing, Workspace, WorkspaceId } from "../../../host/generated";
import { goToWorkspace } from "../../../model/place";
import { text } from "./messages";
import { unsentDescription, unsentMessage } from "./useMessage";

/** What only a push is told. */
export type Proposal = Pick<Push, "request" | "description" | "withBase">;

export type LandOptions = Omit<Land, "workspace"> & Proposal & { pushes: boolean };
export type AttemptResult = Landing | Extract<Pushing, { kind: "pushed" }>;

export interface Attempt {
  /** The branch that it lands on, or updates from. */
  target: string;
  /** None for an update from the base. */
  options?: LandOptions;
  pending?: boolean;
  ending?: AttemptResult;
  failure?: Failure;
}

export const useAttempts = create<Record<WorkspaceId, Attempt | undefined>>(() => ({}));
/** The workspace whose dialog is open. */
export const useLandDialog = create<WorkspaceId | null>(() => null);

export const askToLand = (workspace: WorkspaceId) => useLandDialog.setState(workspace);

export function closeDialog(workspace: WorkspaceId): void {
  if (useLandDialog.getState() !== workspace) return;
  useLandDialog.setState(null);
  if (!useAttempts.getState()[workspace]?.pending) useAttempts.setState({ [workspace]: undefined });
}

async function perform(
  workspace: WorkspaceId,
  { pushes, request, description, withBase = false, ...options }: LandOptions,
): Promise<AttemptResult> {
  if (!pushes) return call("workspace.land", { workspace, ...options });
  const { snapshot, base, message, leaveSkipped, onto } = options;
  // A push goes by the workspace's base.
  if (onto) await call("workspace.retarget", { workspace, base: onto });
  const pushing = await call("workspace.push", {
    workspace,
    snapshot,
    base,
    message,
    leaveSkipped,
    request,
    description,
    withBase,
  });
  if (pushing.kind === "refused") return pushing.why;
  if (pushing.request) unsentDescription.set(null, workspace);
  if (pushing.page && !pushing.problem) openInBrowser(pushing.page).catch(reportFailure);
  return pushing;
}

export async function attempt(
  workspace: Workspace,
  target: string,
  options: LandOptions,
): Promise<void> {
  const { id } = workspace;
  if (useAttempts.getState()[id]?.pending) return;
  useAttempts.setState({ [id]: { target, options, pending: true } });
  const ended: Attempt = await perform(id, options).then(
    (ending) => ({ target, options, ending }),
    (thrown) => ({ target, options, failure: failureOf(thrown) }),
  );
  const done = ended.ending?.kind === "landed" || ended.ending?.kind === "pushed";
  const watched = useLandDialog.getState() === id;
  if (done) unsentMessage.set(null, id);
  useAttempts.setState({ [id]: done && !watched ? undefined : ended });
  refresh(filesOf(id));
  if (watched) return;
  function show() {
    useAttempts.setState({ [id]: ended });
    goToWorkspace(workspace);
    askToLand(id);
  }
  toast({
    message: text.ended(workspace.title, options.pushes, done),
    failed: !done,
    action: { label: text.show, run: show },
  });
}
