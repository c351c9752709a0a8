import {
  Archive,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  Folder,
  FolderX,
  MessageCircleQuestionMark,
  OctagonAlert,
} from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import { Elapsed } from "../../../base/components/Clock";
import { Spinner } from "../../../base/components/Spinner";
import { money } from "../../../base/i18n/format";
import { LineCounts } from "../../../extension/views/changes/FileLabel";
import type { Autopilot, Workspace, WorkspaceSummary } from "../../../host/generated";
import { preloadCurrentChat, shownChat } from "../../../model/chats";
import { showPane } from "../../../model/layout";
import { chatsIn, useOverview } from "../../../model/overview";
import { goToWorkspace } from "../../../model/place";
import { useSignals } from "../../../model/signals";
import { headingFor, reasonOf, titleOf } from "../../../model/status";
import { text as attemptsText } from "../attempts/messages";
import { showAttempts } from "../attempts/show";
import styles from "./inbox.module.css";
import { text } from "./messages";
import { RowSignals } from "./RowSignals";

/** Whether each row says its project, since those of several are listed. */
export const NamesProjects = createContext(false);

/** A workspace's row. One that is `folded` under its task leaves the task's title out. */
export function Row(props: { summary: WorkspaceSummary; shown?: Workspace; folded?: boolean }) {
  const { summary, shown, folded } = props;
  const { workspace, standing: status } = summary;
  const attempt = useSignals(workspace.id)?.attempt;
  const autopilot = useOverview(
    (overview) => chatsIn(overview, workspace.id).findLast((chat) => chat.autopilot)?.autopilot,
  );
  function open() {
    if ("chat" in status) {
      shownChat.set(status.chat, workspace.id);
      showPane(workspace.id, "centre", "chat");
    }
    preloadCurrentChat(workspace.id);
    goToWorkspace(workspace);
  }
  return (
    <RowButton
      lead={summary}
      title={folded && attempt ? attemptsText.attempt(attempt.number) : titleOf(workspace)}
      current={workspace.id === shown?.id}
      onClick={open}
    >
      <span className={styles.detail}>
        <span>
          <Detail summary={summary} autopilot={autopilot} />
        </span>
        <Figures tasks={[summary]} autopilot={autopilot} />
      </span>
      <RowSignals workspace={workspace} landed={status.kind === "landed"} />
    </RowButton>
  );
}

/** The row of all the attempts at one task, which opens their comparison. */
export function GroupRow({
  lead,
  attempts,
}: {
  lead: WorkspaceSummary;
  attempts: WorkspaceSummary[];
}) {
  const heading = headingFor(lead);
  const alike = attempts.filter((each) => headingFor(each) === heading);
  function open() {
    showAttempts(lead.workspace.id);
    goToWorkspace(lead.workspace);
  }
  return (
    <RowButton lead={lead} title={titleOf(lead.workspace)} onClick={open}>
      <span className={styles.detail}>
        <span>{text.ofAttempts(heading, alike.length, attempts.length)}</span>
        <Figures tasks={attempts} />
      </span>
    </RowButton>
  );
}

function RowButton(props: {
  lead: WorkspaceSummary;
  title: string;
  current?: boolean;
  onClick(): void;
  children: ReactNode;
}) {
  const { workspace, standing: status } = props.lead;
  return (
    <button
      type="button"
      className={styles.row}
      title={props.title}
      aria-current={props.current ? "page" : undefined}
      onClick={props.onClick}
    >
      <span
        className={styles.shape}
        data-status={workspace.state === "present" ? status.kind : workspace.state}
      >
        <Shape {...props.lead} />
      </span>
      <span className={styles.title}>{props.title}</span>
      {props.children}
    </button>
  );
}

function Shape({ workspace, standing: status }: WorkspaceSummary) {
  if (workspace.state === "missing") return <FolderX aria-hidden />;
  if (workspace.state === "archived") return <Archive aria-hidden />;
  const folder = workspace.kind === "default" && <Folder className={styles.folder} aria-hidden />;
  switch (status.kind) {
    case "asking":
      return <MessageCircleQuestionMark aria-hidden />;
    case "stuck":
      return <OctagonAlert aria-hidden />;
    case "paused":
      return <CirclePause aria-hidden />;
    case "working":
      return <Spinner />;
    case "ready":
      return folder || <CircleDot aria-hidden />;
    case "landed":
      return folder || <CircleCheck aria-hidden />;
    case "idle":
      return folder || <CircleDashed aria-hidden />;
  }
}

function stageOf({ stage, steps, built }: Autopilot): string | undefined {
  if (stage.kind === "ended") return undefined;
  const isStep = stage.kind === "building" && steps.length > 1 && built < steps.length;
  return isStep ? text.step(built + 1, steps.length) : text.stages[stage.kind];
}

function Detail({
  summary,
  autopilot,
}: {
  summary: WorkspaceSummary;
  autopilot?: Autopilot | null;
}) {
  const { workspace, standing: status, files, added, removed } = summary;
  const reason = reasonOf(summary);
  const ending = autopilot?.stage.kind === "ended" ? autopilot.stage.ending.kind : undefined;
  if (workspace.state === "missing") return text.missing;
  switch (status.kind) {
    case "asking":
    case "paused":
      return reason;
    case "stuck":
      return summary.reason === "blocked" && ending && ending !== "clean" && ending !== "outdated"
        ? text.endings[ending]
        : reason;
    case "working":
      return (
        <span>
          {(autopilot && stageOf(autopilot)) ?? reason ?? text.working} ·{" "}
          <Elapsed since={status.since} />
        </span>
      );
    case "ready":
      return (
        <>
          {[ending === "clean" ? text.allClear : reason, text.files(files)]
            .filter(Boolean)
            .join(" · ")}
          <LineCounts added={added} removed={removed} />
        </>
      );
    case "landed":
      return workspace.stackedOn ? text.inParent : workspace.base && text.landedOn(workspace.base);
    case "idle":
      return workspace.kind !== "default" && (reason ?? text.noChanges);
  }
}

/** The project, the round, the open findings and the cost, of those that there are. */
function Figures({
  tasks,
  autopilot,
}: {
  tasks: WorkspaceSummary[];
  autopilot?: Autopilot | null;
}) {
  const cost = useOverview((overview) =>
    tasks
      .flatMap(({ workspace }) => chatsIn(overview, workspace.id))
      .reduce((sum, chat) => sum + (chat.cost ?? 0), 0),
  );
  const project = useOverview(({ projects }) => projects[tasks[0]?.workspace.project ?? ""]?.name);
  const findings = tasks.reduce((sum, task) => sum + task.openFindings, 0);
  const figures = [
    use(NamesProjects) && project,
    autopilot?.round && text.round(autopilot.round, autopilot.mostRounds),
    findings && text.findings(findings),
    cost && money(cost),
  ].filter(Boolean);
  return figures.length > 0 && <span>{figures.join(" · ")}</span>;
}
