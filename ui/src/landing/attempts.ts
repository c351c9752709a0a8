// Landings, pushes and updates. They outlive their dialog, since a check can take minutes.
import { create } from "zustand";
import { reportFailure, toast } from "../components/toasts";
import { openInBrowser } from "../platform/desktop";
import { type Failure, failureOf } from "../protocol/failure";
import type { Land, Landing, Pushing, Workspace, WorkspaceId } from "../protocol/generated";
import { call } from "../protocol/host";
import { filesOf, refresh } from "../protocol/queries";
import { goToWorkspace } from "../state/place";
import { text } from "./messages";
import { unsentMessage } from "./useMessage";

export type Wish = Omit<Land, "workspace"> & { pushes: boolean };
export type Ending = Landing | Extract<Pushing, { kind: "pushed" }>;

export interface Attempt {
  /** None for an update from the base. */
  wish?: Wish;
  pending?: boolean;
  ending?: Ending;
  failure?: Failure;
}

export const useAttempts = create<Record<WorkspaceId, Attempt | undefined>>(() => ({}));
/** The workspace whose dialog is open. */
export const useAsked = create<WorkspaceId | null>(() => null);

export const askToLand = (workspace: WorkspaceId) => useAsked.setState(workspace);

export function closeDialog(workspace: WorkspaceId): void {
  if (useAsked.getState() !== workspace) return;
  useAsked.setState(null);
  if (!useAttempts.getState()[workspace]?.pending) useAttempts.setState({ [workspace]: undefined });
}

async function perform(workspace: WorkspaceId, { pushes, ...wish }: Wish): Promise<Ending> {
  if (!pushes) return call("workspace.land", { workspace, ...wish });
  const { snapshot, message, leaveSkipped } = wish;
  const pushing = await call("workspace.push", { workspace, snapshot, message, leaveSkipped });
  if (pushing.kind === "refused") return pushing.why;
  if (pushing.page && !pushing.problem) openInBrowser(pushing.page).catch(reportFailure);
  return pushing;
}

export async function attempt(workspace: Workspace, wish: Wish): Promise<void> {
  const { id } = workspace;
  useAttempts.setState({ [id]: { wish, pending: true } });
  const ended: Attempt = await perform(id, wish).then(
    (ending) => ({ wish, ending }),
    (thrown) => ({ wish, failure: failureOf(thrown) }),
  );
  const done = ended.ending?.kind === "landed" || ended.ending?.kind === "pushed";
  const watched = useAsked.getState() === id;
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
    message: text.ended(workspace.title, wish.pushes, done),
    failed: !done,
    action: { label: text.show, run: show },
  });
}

export async function updateFromBase({ id, base }: Workspace): Promise<void> {
  const change = await call("workspace.update", { workspace: id });
  refresh(filesOf(id));
  const name = base ?? text.theBase;
  switch (change.kind) {
    case "applied":
      return toast({ message: text.updated(name, change.paths.length) });
    case "empty":
      return toast({ message: text.upToDate(name) });
    case "localEdits":
      return toast({ message: text.notUpdated, detail: change.paths.join(", "), failed: true });
    case "conflicts":
      useAttempts.setState({ [id]: { ending: change } });
      return askToLand(id);
  }
}

export async function undoLanding({ id }: Workspace): Promise<void> {
  const change = await call("landing.undo", { workspace: id });
  refresh(filesOf(id));
  switch (change.kind) {
    case "applied":
      return toast({ message: text.undone, detail: text.undoneHint(change.revert?.slice(0, 7)) });
    case "empty":
      return toast({ message: text.nothingToUndo });
    case "conflicts":
    case "localEdits":
      return toast({
        message: text.notUndone[change.kind],
        detail: change.paths.join(", "),
        failed: true,
      });
  }
}
