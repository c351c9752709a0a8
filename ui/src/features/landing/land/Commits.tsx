// The commits that a landing involves: the task's own, and those that it started from.
import * as z from "zod/mini";
import { Segments } from "../../../base/components/Segments";
import { ShortList } from "../../../base/components/ShortList";
import type { InWorkspace } from "../../../extension/slots";
import type { CarriedCommit, LandingPlan, Workspace } from "../../../host/generated";
import { remembered } from "../../../model/remembered";
import { useSettled } from "../../../model/settled";
import styles from "./commits.module.css";
import { text } from "./messages";
import { usePlan } from "./plan";

const STYLES = ["squash", "keep", "steps"] as const;

/** Whether a landing makes one commit, keeps the task's, or makes one for each step; by project. */
const commitStyle = remembered("landing.commits", z.enum(STYLES), "squash");

const stylesFor = ({ commits, steps }: LandingPlan) =>
  STYLES.filter((style) => ({ squash: true, keep: commits > 0, steps: steps > 1 })[style]);

/** The style that this landing has: the chosen one, if it can. */
export function useCommitStyle({ project }: Workspace, plan: LandingPlan | undefined) {
  const chosen = commitStyle.useValue(project);
  if (plan?.othersCommits) return "keep";
  return plan && stylesFor(plan).includes(chosen) ? chosen : "squash";
}

/** The choice of a style, unless other people's commits leave no choice. */
export function CommitChoice({ workspace, plan }: InWorkspace & { plan: LandingPlan }) {
  const style = useCommitStyle(workspace, plan);
  if (plan.othersCommits > 0) {
    return <p className={styles.choice}>{text.othersCommits(plan.othersCommits)}</p>;
  }
  const offered = stylesFor(plan);
  if (offered.length === 1) return null;
  return (
    <div className={styles.choice}>
      {plan.commits > 0 ? text.ownCommits(plan.commits) : text.builtInSteps(plan.steps)}
      <Segments
        label={text.commits}
        value={style}
        options={offered.map((value) => ({ value, label: text[value] }))}
        onChange={(chosen) => commitStyle.set(chosen, workspace.project)}
      />
    </div>
  );
}

function CommitLine({ commit, subject, author, upstream }: CarriedCommit) {
  return (
    <div className={styles.commit}>
      <code>{commit.slice(0, 7)}</code>
      <bdi className="truncate" title={subject}>
        {subject}
      </bdi>
      <bdi className="truncate">{author}</bdi>
      {upstream && <span className={styles.upstream}>{text.onRemote}</span>}
    </div>
  );
}

export function Carried({ commits }: { commits: CarriedCommit[] }) {
  if (commits.length === 0) return null;
  return (
    <ShortList heading={text.carried(commits.length)} rows={commits} keyOf={byId} maxRows={3}>
      {(commit) => <CommitLine {...commit} />}
    </ShortList>
  );
}

const byId = ({ commit }: CarriedCommit) => commit;

/** The review's list of commits that would land unread, being in neither its diff nor the remote. */
export function CarriedNote({ workspace }: InWorkspace) {
  const wanted = useSettled(workspace.id) && workspace.kind !== "default" && !workspace.foreign;
  const { data: plan, isPlaceholderData } = usePlan(workspace.id, undefined, wanted);
  const commits = plan?.carried.filter(({ upstream }) => !upstream) ?? [];
  if (commits.length === 0 || isPlaceholderData) return null;
  return (
    <div className={styles.note} role="note">
      <ShortList
        heading={text.carriedUnread(commits.length)}
        rows={commits}
        keyOf={byId}
        maxRows={3}
      >
        {(commit) => <CommitLine {...commit} />}
      </ShortList>
    </div>
  );
}
