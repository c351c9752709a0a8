import { Archive, ArchiveRestore, FolderSearch, FolderX } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { EmptyState } from "../../../base/components/EmptyState";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { useAction } from "../../../base/components/useAction";
import type { InWorkspace } from "../../../extension/slots";
import type { Workspace } from "../../../host/generated";
import { useOverview } from "../../../model/overview";
import { askForFolder } from "../projects/opening";
import { askToArchive, detach, openWorkspaceDialog, restore } from "./actions";
import { text } from "./messages";
import styles from "./workspaces.module.css";

function words({ state, kind }: Workspace) {
  if (state === "archived") {
    return kind === "managed"
      ? { icon: Archive, title: text.isArchived, hint: text.isArchivedHint }
      : { icon: Archive, title: text.isDetached, hint: text.isDetachedHint };
  }
  return kind === "default"
    ? { icon: FolderX, title: text.folderMissing, hint: text.folderMissingHint }
    : { icon: FolderX, title: text.isMissing, hint: text.isMissingHint };
}

/** The screen of a workspace that is archived or missing. */
export function Absent({ workspace: task }: InWorkspace) {
  // A task seems to be missing when it is its project that has moved.
  const lostProject = useOverview(({ workspaces }) =>
    Object.values(workspaces).find(
      ({ workspace: each }) =>
        each.project === task.project && each.kind === "default" && each.state === "missing",
    ),
  );
  const workspace = task.state === "missing" && lostProject ? lostProject.workspace : task;
  const { state, kind } = workspace;
  const restoring = useAction(() => restore(workspace));
  return (
    <div className={styles.absent}>
      <EmptyState {...words(workspace)}>
        <div className={styles.ways}>
          {kind !== "default" && (
            <Button
              variant="primary"
              icon={ArchiveRestore}
              busy={restoring.isPending}
              onClick={() => restoring.mutate()}
            >
              {text.restore}
            </Button>
          )}
          {state === "missing" && (
            <Button icon={FolderSearch} onClick={askForFolder}>
              {text.locate}
            </Button>
          )}
          {state === "missing" && kind === "managed" && (
            <Button onClick={() => askToArchive(workspace)}>{text.archive}</Button>
          )}
          {state === "missing" && kind === "external" && (
            <Button onClick={() => detach(workspace)}>{text.detach}</Button>
          )}
          {state === "archived" && (
            <Button onClick={() => openWorkspaceDialog({ kind: "purge", workspace })}>
              {text.purge}
            </Button>
          )}
        </div>
        {state === "missing" && <code>{workspace.path}</code>}
        {restoring.error && <ErrorNotice failure={restoring.error} />}
      </EmptyState>
    </div>
  );
}
