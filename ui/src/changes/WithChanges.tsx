import { useQuery } from "@tanstack/react-query";
import { FileDiff } from "lucide-react";
import type { ReactNode } from "react";
import type { InWorkspace } from "../app/parts";
import { Answered } from "../components/Answered";
import { EmptyState } from "../components/EmptyState";
import { Count } from "../components/Tabs";
import { FirstCommit } from "../projects/FirstCommit";
import type { Changes, WorkspaceId } from "../protocol/generated";
import { changesOf, filesOf, refresh } from "../protocol/queries";
import { useOverview } from "../state/overview";
import styles from "./changes.module.css";
import { text } from "./messages";
import { SkippedFiles } from "./SkippedFiles";

export const useChanges = (workspace: WorkspaceId) => useQuery(changesOf(workspace));

export function ChangeCount({ workspace }: InWorkspace) {
  return <Count value={useChanges(workspace.id).data?.files.length ?? 0} />;
}

/** Gives `children` a workspace's changes if there are any, and otherwise says why not. */
export function WithChanges({
  workspace,
  children,
}: InWorkspace & { children: (changes: Changes) => ReactNode }) {
  const query = useChanges(workspace.id);
  const landed = useOverview(
    ({ workspaces }) => workspaces[workspace.id]?.standing.kind === "landed",
  );
  if (query.error?.code === "noCommits") {
    return (
      <div className={styles.padded}>
        <FirstCommit
          project={workspace.project}
          failure={query.error}
          onDone={() => refresh(filesOf(workspace.id))}
        />
      </div>
    );
  }
  const hint = workspace.kind === "default" ? text.noneInFolder : text.noneHint;
  return (
    <Answered query={query}>
      {(changes) => (
        <div className={styles.pane}>
          {changes.files.length > 0 ? (
            children(changes)
          ) : (
            <EmptyState
              icon={FileDiff}
              title={landed ? text.allLanded : text.none}
              hint={landed ? text.allLandedHint : hint}
            />
          )}
          <SkippedFiles skipped={changes.skipped} />
        </div>
      )}
    </Answered>
  );
}
