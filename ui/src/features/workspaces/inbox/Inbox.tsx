import {
  Archive,
  ChevronDown,
  ChevronRight,
  CircleCheck,
  CircleDashed,
  CircleDot,
  Folder,
  FolderX,
  MessageCircleQuestionMark,
  OctagonAlert,
  Settings,
  SquarePen,
} from "lucide-react";
import { Fragment, useState } from "react";
import { useShallow } from "zustand/shallow";
import { Elapsed } from "../../../base/components/Clock";
import { Keys } from "../../../base/components/Keys";
import { Spinner } from "../../../base/components/Spinner";
import { useKeys } from "../../../extension/keyBindings";
import { LineCounts } from "../../../extension/views/changes/FileLabel";
import type { ChatId, Project, Workspace, WorkspaceSummary } from "../../../host/generated";
import { preloadCurrentChat, shownChat } from "../../../model/chats";
import { showPane } from "../../../model/layout";
import { archivedIn, useOverview, workspacesIn } from "../../../model/overview";
import { goHome, goToWorkspace } from "../../../model/place";
import { openSettings } from "../../../model/settingsDialog";
import { headingFor, inInboxOrder, titleOf } from "../../../model/status";
import styles from "./inbox.module.css";
import { text } from "./messages";
import { RowSignals } from "./RowSignals";

export function Inbox({ project, shown }: { project: Project; shown?: Workspace }) {
  const all = inInboxOrder(
    useOverview(useShallow((overview) => workspacesIn(overview, project.id))),
  );
  const tasks = all.filter(({ workspace }) => workspace.kind !== "default");
  const headings = tasks.map(headingFor);
  const folder = all.find(({ workspace }) => workspace.kind === "default");
  const keys = useKeys();
  return (
    <nav className={styles.inbox} aria-label={text.inbox}>
      <div>
        <button
          type="button"
          className={styles.row}
          aria-current={shown ? undefined : "page"}
          onClick={() => goHome(project.id)}
        >
          <SquarePen aria-hidden />
          <span className={styles.title}>{text.newTask}</span>
          <Keys keys={keys("task.new") ?? ""} />
        </button>
      </div>
      <div className={styles.tasks}>
        {tasks.length === 0 && <p className={styles.none}>{text.noTasks}</p>}
        {tasks.map((summary, index) => (
          <Fragment key={summary.workspace.id}>
            {headings[index - 1] !== headings[index] && <h2>{headings[index]}</h2>}
            <Row summary={summary} shown={shown} />
          </Fragment>
        ))}
        <Archived project={project} shown={shown} />
      </div>
      <div className={styles.foot}>
        {folder && <Row summary={folder} shown={shown} />}
        <button type="button" className={styles.row} onClick={() => openSettings()}>
          <Settings aria-hidden />
          <span className={styles.title}>{text.settings}</span>
        </button>
      </div>
    </nav>
  );
}

function Archived({ project, shown }: { project: Project; shown?: Workspace }) {
  const all = useOverview(useShallow((overview) => archivedIn(overview, project.id)));
  const [open, setOpen] = useState(false);
  if (all.length === 0) return null;
  return (
    <>
      <h2>
        <button
          type="button"
          className={styles.fold}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          {text.archived(all.length)}
          {open ? <ChevronDown aria-hidden /> : <ChevronRight aria-hidden />}
        </button>
      </h2>
      {open && all.map((each) => <Row key={each.workspace.id} summary={each} shown={shown} />)}
    </>
  );
}

function Row({ summary, shown }: { summary: WorkspaceSummary; shown?: Workspace }) {
  const { workspace, standing: status } = summary;
  function open() {
    if ("chat" in status) {
      shownChat.set(status.chat, workspace.id);
      showPane(workspace.id, "centre", "chat");
    }
    preloadCurrentChat(workspace.id);
    goToWorkspace(workspace);
  }
  return (
    <button
      type="button"
      className={styles.row}
      title={titleOf(workspace)}
      aria-current={workspace.id === shown?.id ? "page" : undefined}
      onClick={open}
    >
      <span
        className={styles.shape}
        data-status={workspace.state === "present" ? status.kind : workspace.state}
      >
        <Shape {...summary} />
      </span>
      <span className={styles.title}>{titleOf(workspace)}</span>
      <span className={styles.detail}>
        <Detail {...summary} />
      </span>
      <RowSignals workspace={workspace} landed={status.kind === "landed"} />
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

function WaitingDetail({ chat }: { chat: ChatId }) {
  const isIdle = useOverview(({ chats }) => chats[chat]?.state.kind === "resting");
  // Only autopilot waits for the person between turns.
  return isIdle ? text.planned : text.asking;
}

function Detail({ workspace, standing: status, files, added, removed }: WorkspaceSummary) {
  const isPaused = useOverview(({ chats }) => {
    if (status.kind !== "ready" && status.kind !== "idle") return false;
    const latest = Object.values(chats).findLast(
      (it) => it.workspace === workspace.id && !it.parent,
    );
    return latest?.autopilot?.halt?.kind === "paused";
  });
  if (workspace.state === "missing") return text.missing;
  if (isPaused) return text.paused;
  switch (status.kind) {
    case "asking":
      return <WaitingDetail chat={status.chat} />;
    case "stuck":
      return text.stuck;
    case "working":
      return (
        <span>
          {text.working} · <Elapsed since={status.since} />
        </span>
      );
    case "ready":
      return (
        <>
          {text.files(files)}
          <LineCounts added={added} removed={removed} />
        </>
      );
    case "landed":
      return workspace.base && text.landedOn(workspace.base);
    case "idle":
      return workspace.kind !== "default" && text.noChanges;
  }
}
