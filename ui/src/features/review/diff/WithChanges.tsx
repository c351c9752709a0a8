import { FileDiff } from "lucide-react";
import type { ReactNode } from "react";
import { EmptyState } from "../../../base/components/EmptyState";
import { QueryView } from "../../../base/components/QueryView";
import { Count } from "../../../base/components/Tabs";
import { FailureNotice } from "../../../extension/FailureNotice";
import type { InWorkspace } from "../../../extension/slots";
import { SkippedFiles } from "../../../extension/views/changes/SkippedFiles";
import { filesOf, refresh } from "../../../host/client/queries";
import type { Changes } from "../../../host/generated";
import { useChanges } from "../../../model/changes";
import { useOverview } from "../../../model/overview";
import { text } from "./messages";
import styles from "./withChanges.module.css";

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
        <FailureNotice
          project={workspace.project}
          failure={query.error}
          onRetry={() => refresh(filesOf(workspace.id))}
        />
      </div>
    );
  }
  const hint = workspace.kind === "default" ? text.noneInFolder : text.noneHint;
  return (
    <QueryView query={query}>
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
    </QueryView>
  );
}
