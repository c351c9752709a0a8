// What the team adds above and below a transcript.
import { ArrowLeft, UserRound } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { filesOf, useHostQuery } from "../../../host/client/queries";
import type { ChatSummary } from "../../../host/generated";
import { isWorking, openChat, stopChat } from "../../../model/chats";
import { useOverview } from "../../../model/overview";
import { QuestionCard } from "../questions/Questions";
import { AutopilotBar } from "./AutopilotBar";
import { Child } from "./Child";
import { isReviewer, useChildren } from "./family";
import { text } from "./messages";
import { showRoles } from "./Roles";
import styles from "./team.module.css";

/** Says whose chat this is, when that is not the ordinary agent's. */
export function ParentLinks({ chat }: { chat: ChatSummary }) {
  const parent = useOverview(({ chats }) => chat.parent && chats[chat.parent.chat]);
  const { workspace, role } = chat;
  const roles = useHostQuery(filesOf(workspace), "role.list", { workspace }, role !== null).data
    ?.roles;
  const onlyReads = roles?.find(({ name }) => name === role)?.readOnly;
  if (!parent && (!chat.role || chat.autopilot)) return null;
  return (
    <nav className={styles.lineage} aria-label={text.lineage}>
      {parent && (
        <Button
          variant="quiet"
          icon={ArrowLeft}
          title={text.toParent}
          onClick={() => openChat(parent)}
        >
          <span className="truncate">{parent.title || text.toParent}</span>
        </Button>
      )}
      {chat.role && (
        <Button variant="quiet" icon={UserRound} onClick={() => showRoles(chat.workspace)}>
          {parent && !isReviewer(chat) ? text.subagent(chat.role) : text.role(chat.role)}
          {onlyReads && ` · ${text.readOnly}`}
        </Button>
      )}
    </nav>
  );
}

/** The chat's autopilot, and the children that its transcript would let scroll out of sight. */
export function TeamTray({ chat }: { chat: ChatSummary }) {
  const children = useChildren(chat.id);
  const reviewer = children.findLast(isReviewer);
  const shown = children.filter((child) =>
    isWorking(child)
      ? child.parent?.tie !== "foreground" || child.state.kind === "asking"
      : child === reviewer && child.updatedAt > chat.updatedAt,
  );
  if (!chat.autopilot && shown.length === 0) return null;
  const stoppable = !isWorking(chat) && !chat.autopilot && shown.some(isWorking);
  return (
    <div className={styles.tray}>
      <div className={styles.card}>
        {chat.autopilot && <AutopilotBar chat={chat} autopilot={chat.autopilot} />}
        {shown.length > 0 && (
          <ul aria-label={text.children}>
            {shown.map((child) => (
              <li key={child.id}>
                <div>
                  <Child chat={child} />
                  {stoppable && isWorking(child) && (
                    <Button variant="quiet" onClick={() => stopChat(child.id)}>
                      {text.stop}
                    </Button>
                  )}
                </div>
                {child.state.kind === "asking" && (
                  <QuestionCard
                    key={child.state.question.id}
                    chat={child.id}
                    question={child.state.question}
                    elsewhere
                  />
                )}
              </li>
            ))}
          </ul>
        )}
      </div>
    </div>
  );
}

/** The note that replaces the composer once a subagent has reported. */
export function Finished() {
  return <p className={styles.finished}>{text.finished}</p>;
}
