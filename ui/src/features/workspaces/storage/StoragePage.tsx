import {
  Archive,
  FolderGit2,
  FolderX,
  History,
  ListChecks,
  type LucideIcon,
  Package,
} from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Button } from "../../../base/components/Button";
import { FormDialog } from "../../../base/components/FormDialog";
import { QueryView } from "../../../base/components/QueryView";
import { useAction } from "../../../base/components/useAction";
import { reportFailure } from "../../../base/feedback/toasts";
import { size } from "../../../base/i18n/format";
import { call } from "../../../host/client/calls";
import { refresh, useHostQuery } from "../../../host/client/queries";
import type { ProjectId, ProjectStorage, WorkspaceStorage } from "../../../host/generated";
import { type Overview, useOverview } from "../../../model/overview";
import { titleOf } from "../../../model/status";
import { askToArchive, openWorkspaceDialog, restore } from "../lifecycle/actions";
import { text } from "./messages";
import styles from "./storage.module.css";

const icons = { present: FolderGit2, missing: FolderX, archived: Archive };

const totalOf = ({ snapshots, caches, checkouts, workspaces }: ProjectStorage) =>
  workspaces.reduce((sum, { bytes }) => sum + bytes, snapshots + caches + checkouts);

const states = ({ workspaces }: Overview) =>
  Object.values(workspaces)
    .map(({ workspace }) => workspace.state)
    .join();

export function StoragePage() {
  const query = useHostQuery("storage", "storage.report", {});
  useEffect(
    () =>
      useOverview.subscribe((now, before) => states(now) === states(before) || refresh("storage")),
    [],
  );
  return (
    <QueryView query={query}>
      {(report) => (
        <>
          <p className={styles.total}>
            {report.length === 0
              ? text.none
              : text.total(size(report.reduce((sum, each) => sum + totalOf(each), 0)))}
          </p>
          {report.map((used) => (
            <ProjectUse key={used.project.id} used={used} />
          ))}
        </>
      )}
    </QueryView>
  );
}

function ProjectUse({ used }: { used: ProjectStorage }) {
  const { project } = used;
  const [pruning, setPruning] = useState(false);
  async function prune() {
    await call("storage.prune", { project: project.id });
    refresh("storage");
    setPruning(false);
  }
  return (
    <section className={styles.project} aria-label={project.name}>
      <header>
        <h3>{project.name}</h3>
        <span className="truncate">{used.forgotten ? text.forgotten : project.path}</span>
        <strong>{size(totalOf(used))}</strong>
      </header>
      <ul className="boxed">
        {used.workspaces.map((each) => (
          <WorkspaceUse key={each.workspace.id} {...each} />
        ))}
        <Row
          icon={History}
          title={text.snapshots}
          detail={text.snapshotsHint}
          bytes={used.snapshots}
        >
          <Button onClick={() => setPruning(true)}>{text.prune}</Button>
        </Row>
        {used.caches > 0 && (
          <Row icon={Package} title={text.caches} detail={text.cachesHint} bytes={used.caches}>
            <Clear project={project.id} method="storage.clearCaches" />
          </Row>
        )}
        {used.checkouts > 0 && (
          <Row
            icon={ListChecks}
            title={text.checkouts}
            detail={text.checkoutsHint}
            bytes={used.checkouts}
          >
            <Clear project={project.id} method="storage.clearCheckouts" />
          </Row>
        )}
      </ul>
      {pruning && (
        <FormDialog
          title={text.pruneTitle(project.name)}
          hint={text.pruneHint}
          confirm={text.pruneConfirm}
          act={prune}
          onClose={() => setPruning(false)}
        />
      )}
    </section>
  );
}

/** Deletes what is made again when it is needed, so it does not ask first. */
function Clear({
  project,
  method,
}: {
  project: ProjectId;
  method: "storage.clearCaches" | "storage.clearCheckouts";
}) {
  const clearing = useAction(() =>
    call(method, { project }).then(() => refresh("storage"), reportFailure),
  );
  return (
    <Button busy={clearing.isPending} onClick={() => clearing.mutate()}>
      {text.clear}
    </Button>
  );
}

function WorkspaceUse({ workspace, bytes }: WorkspaceStorage) {
  const { state } = workspace;
  const restoring = useAction(() => restore(workspace).catch(reportFailure));
  return (
    <Row icon={icons[state]} title={titleOf(workspace)} detail={text.states[state]} bytes={bytes}>
      {state !== "present" && (
        <Button variant="quiet" busy={restoring.isPending} onClick={() => restoring.mutate()}>
          {text.restore}
        </Button>
      )}
      {state === "archived" ? (
        <Button onClick={() => openWorkspaceDialog({ kind: "purge", workspace })}>
          {text.purge}
        </Button>
      ) : (
        <Button onClick={() => askToArchive(workspace)}>{text.archive}</Button>
      )}
    </Row>
  );
}

function Row(props: {
  icon: LucideIcon;
  title: string;
  detail: string;
  bytes: number;
  children: ReactNode;
}) {
  return (
    <li aria-label={props.title}>
      <props.icon aria-hidden />
      <div>
        <p className="truncate">{props.title}</p>
        <p className="truncate">{props.detail}</p>
      </div>
      <span>{props.bytes > 0 && size(props.bytes)}</span>
      <div className={styles.actions}>{props.children}</div>
    </li>
  );
}
