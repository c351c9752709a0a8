// "Try in my folder": a task's files in the project folder, and out again.
import { FolderInput } from "lucide-react";
import { create } from "zustand";
import { Banner } from "../../../base/components/Banner";
import { Button } from "../../../base/components/Button";
import { FormDialog } from "../../../base/components/FormDialog";
import { MenuItem } from "../../../base/components/Menu";
import { useAction } from "../../../base/components/useAction";
import { reportFailure, toast } from "../../../base/feedback/toasts";
import type { InWorkspace } from "../../../extension/slots";
import { call } from "../../../host/client/calls";
import type { Project, ProjectId, RelPath, Replayed, Workspace } from "../../../host/generated";
import { useTask } from "../../../model/overview";
import { useProjectSignals } from "../../../model/signals";
import { titleOf } from "../../../model/status";
import styles from "../land/landing.module.css";
import { text } from "./messages";

/** The question that is up. `paths` are the files in which the person's own edits are in the way. */
type Question =
  | { kind: "start"; task: Workspace; paths?: RelPath[] }
  | { kind: "end"; project: ProjectId; paths: RelPath[] };

const useQuestion = create<Question | null>(() => null);
const ask = (question: Question | null) => useQuestion.setState(question, true);

export const askToTry = (task: Workspace) => ask({ kind: "start", task });

async function start(task: Workspace): Promise<void> {
  const outcome = await call("tryout.start", { workspace: task.id });
  ask(outcome.kind === "conflicts" ? { kind: "start", task, paths: outcome.paths } : null);
  if (outcome.kind === "empty") toast({ message: text.nothing });
  sayLeft(outcome);
}

export async function endTryout(project: ProjectId, keep?: RelPath[]): Promise<void> {
  const outcome = await call("tryout.end", { project, keep });
  ask(
    outcome.kind === "conflicts"
      ? { kind: "end", project, paths: [...(keep ?? []), ...outcome.paths] }
      : null,
  );
  sayLeft(outcome);
}

function sayLeft(outcome: Replayed): void {
  if (outcome.kind === "applied" && outcome.left.length > 0)
    toast({ message: text.left, detail: outcome.left.join(", "), failed: true });
}

export function TryItem({ workspace }: InWorkspace) {
  if (workspace.kind === "default" || workspace.foreign === "readOnly") return null;
  return <MenuItem icon={FolderInput} label={text.command} onSelect={() => askToTry(workspace)} />;
}

export function TryoutBanner({ project }: { project: Project }) {
  const tryout = useProjectSignals(project.id)?.tryout;
  const task = useTask(tryout?.task ?? "")?.workspace;
  const going = useAction((action: () => Promise<void>) => action().catch(reportFailure));
  if (!tryout) return null;
  const title = task ? titleOf(task) : text.deletedTask;
  return (
    <Banner icon={FolderInput} message={text.holds(title, tryout.isOutdated)}>
      {tryout.isOutdated && task?.state === "present" && (
        <Button disabled={going.isPending} onClick={() => going.mutate(() => start(task))}>
          {text.renew}
        </Button>
      )}
      <Button disabled={going.isPending} onClick={() => going.mutate(() => endTryout(project.id))}>
        {text.end}
      </Button>
    </Banner>
  );
}

export function TryoutDialog() {
  const question = useQuestion();
  if (!question) return null;
  const form =
    question.kind === "end"
      ? {
          title: text.notEnded,
          hint: text.notEndedHint,
          confirm: text.keep,
          act: () => endTryout(question.project, question.paths),
        }
      : { ...(question.paths ? text.inTheWay : text.warning), act: () => start(question.task) };
  return (
    <FormDialog {...form} onClose={() => ask(null)}>
      {question.paths && <pre className={styles.evidence}>{question.paths.join("\n")}</pre>}
    </FormDialog>
  );
}
