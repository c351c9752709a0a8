import { FormDialog } from "../../../base/components/FormDialog";
import { features } from "../../../extension/api";
import { call } from "../../../host/client/calls";
import { projectFolder, useOverview } from "../../../model/overview";
import { goToWorkspace } from "../../../model/place";
import styles from "../land/landing.module.css";
import { text } from "./messages";
import { closeObstacle, sync, useObstacle } from "./sync";

/** Why a sync stopped, and the way on. */
export function Obstacle() {
  const stopped = useObstacle();
  if (!stopped) return null;
  const { obstacle, branch, upstream, ...asked } = stopped;
  const { project } = asked;

  async function resolveInTask() {
    const task = await call("remote.mergeInTask", { project });
    closeObstacle();
    goToWorkspace(task);
  }
  async function trust() {
    const folder = projectFolder(useOverview.getState(), project);
    closeObstacle();
    if (folder) features.reviewTrust(folder.id);
  }
  function screen(): { hint: string; evidence?: string; confirm: string; act(): Promise<unknown> } {
    if (obstacle.kind === "diverged") {
      const confirm = asked.push ? text.mergeAndPush : text.merge;
      return {
        hint: text.diverged(branch, upstream),
        confirm,
        act: () => sync({ ...asked, merge: true }),
      };
    }
    const inTask = { confirm: text.inTask, act: resolveInTask };
    if (obstacle.kind === "conflicts")
      return { hint: text.conflicts, evidence: obstacle.paths.join("\n"), ...inTask };
    const { why } = obstacle;
    if (why.kind === "checkFailed")
      return { hint: text.checkFailed, evidence: why.output, ...inTask };
    if (why.kind === "untrusted")
      return { hint: text.untrusted, evidence: why.command, confirm: text.trust, act: trust };
    const evidence =
      "output" in why ? why.output : "paths" in why ? why.paths.join("\n") : undefined;
    const hint = why.kind === "localEdits" ? text.localEdits : text.refused;
    return { hint, evidence, confirm: text.tryAgain, act: () => sync(asked) };
  }
  const { evidence, ...form } = screen();
  return (
    <FormDialog key={form.confirm} title={text.notSynced(branch)} {...form} onClose={closeObstacle}>
      {evidence && <pre className={styles.evidence}>{evidence.trimEnd()}</pre>}
    </FormDialog>
  );
}
