// `/spec-first`: the approval of the task spec, and its checklist in the review.
import { FilePenLine } from "lucide-react";
import * as z from "zod/mini";
import { Banner } from "../../base/components/Banner";
import { Button } from "../../base/components/Button";
import { Notice } from "../../base/components/ErrorNotice";
import { Checkbox } from "../../base/components/Field";
import { useAction } from "../../base/components/useAction";
import { reportFailure } from "../../base/feedback/toasts";
import type { InWorkspace } from "../../extension/slots";
import { DiffRows } from "../../extension/views/diff/DiffRows";
import { rowsOf } from "../../extension/views/diff/rows";
import { call } from "../../host/client/calls";
import { filesOf, refresh, useHostQuery } from "../../host/client/queries";
import type { Workspace, WorkspaceId } from "../../host/generated";
import { useOverview } from "../../model/overview";
import { remembered } from "../../model/remembered";
import { useSettled } from "../../model/settled";
import { text } from "./messages";
import styles from "./notes.module.css";
import { showSpec } from "./showSpec";

/** The acceptance points that the person has ticked, by their words. */
const ticked = remembered("taskSpec.ticked", z.array(z.string()), []);

function useTaskSpec(workspace: WorkspaceId) {
  const { data, isPlaceholderData } = useHostQuery(
    filesOf(workspace),
    "spec.task",
    { workspace },
    useSettled(workspace),
  );
  const answer = useAction(async (mark: string | null) => {
    await (mark === null
      ? call("spec.leave", { workspace })
      : call("spec.approve", { workspace, mark })
    ).catch(reportFailure);
    refresh(filesOf(workspace));
  });
  return { task: isPlaceholderData ? null : data, answer };
}

export function ApprovalBanner({ workspace }: { workspace?: Workspace }) {
  const isDrafting = useOverview(({ chats }) =>
    Object.values(chats).some(
      (chat) => chat.workspace === workspace?.id && chat.role === "spec-first",
    ),
  );
  return (
    workspace?.state === "present" &&
    isDrafting && <Approval key={workspace.id} workspace={workspace.id} />
  );
}

function Approval({ workspace }: { workspace: WorkspaceId }) {
  const { task, answer } = useTaskSpec(workspace);
  const isIdle = useOverview(({ chats }) => chats[task?.chat ?? ""]?.state.kind === "resting");
  const spec = task && !task.isApproved && task.spec;
  return (
    <Banner icon={FilePenLine} message={text.awaitsApproval}>
      <Button variant="quiet" disabled={answer.isPending} onClick={() => answer.mutate(null)}>
        {text.leave}
      </Button>
      {spec && <Button onClick={() => showSpec(workspace, spec.path)}>{text.readTaskSpec}</Button>}
      {spec && (
        <Button
          variant="primary"
          disabled={!isIdle}
          busy={answer.isPending}
          onClick={() => answer.mutate(task.mark)}
        >
          {text.approve}
        </Button>
      )}
    </Banner>
  );
}

export function Checklist({ workspace: { id } }: InWorkspace) {
  const { task, answer } = useTaskSpec(id);
  const done = ticked.useValue(id);
  if (!task?.isApproved || task.points.length + task.changes.length === 0) return null;
  const points = [...new Set(task.points)];
  return (
    <section className={styles.checklist} aria-label={text.acceptance}>
      <details open>
        <summary>
          {text.accepted(points.filter((point) => done.includes(point)).length, points.length)}
        </summary>
        {points.map((point) => (
          <Checkbox
            key={point}
            label={point}
            checked={done.includes(point)}
            onChange={({ target }) =>
              ticked.set(target.checked ? [...done, point] : done.filter((it) => it !== point), id)
            }
          />
        ))}
      </details>
      {task.changes.length > 0 && (
        <>
          <Notice
            tone="warning"
            message={task.spec ? text.changedSinceApproval : text.taskSpecGone}
          >
            {task.spec && (
              <Button busy={answer.isPending} onClick={() => answer.mutate(task.mark)}>
                {text.approveChange}
              </Button>
            )}
          </Notice>
          <DiffRows rows={rowsOf(task.changes).filter((row) => row.kind === "line" && row.run)} />
        </>
      )}
    </section>
  );
}
