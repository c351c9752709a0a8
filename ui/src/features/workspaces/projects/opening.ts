import { create } from "zustand";
import { type Failure, failureOf } from "../../../base/feedback/failure";
import { call } from "../../../host/client/calls";
import type { Opened } from "../../../host/generated";
import { applyToOverview } from "../../../model/overview";
import { goToProject, goToWorkspace } from "../../../model/place";

interface Opening {
  /** The dialog is up. */
  isOpen: boolean;
  path: string;
  busy: boolean;
  failure: Failure | null;
}

const idle: Opening = { isOpen: false, path: "", busy: false, failure: null };

export const useOpening = create<Opening>(() => idle);

export const askForFolder = () => useOpening.setState({ ...idle, isOpen: true });
export const closeFolderDialog = () => useOpening.setState(idle);

export function show({ project, workspace }: Opened): void {
  applyToOverview({ kind: "project", project });
  if (workspace.kind === "default") goToProject(project.id);
  else goToWorkspace(workspace);
}

async function attempt(path: string, open: () => Promise<Opened>): Promise<void> {
  useOpening.setState({ path, busy: true, failure: null });
  try {
    show(await open());
    closeFolderDialog();
  } catch (thrown) {
    useOpening.setState({ isOpen: true, busy: false, failure: failureOf(thrown) });
  }
}

export const openFolder = (path: string) => attempt(path, () => call("project.open", { path }));
export const initFolder = (path: string) => attempt(path, () => call("project.init", { path }));
