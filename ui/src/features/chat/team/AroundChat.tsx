// What the team adds above and below a transcript.
import { ArrowLeft, UserRound } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { filesOf, useHostQuery } from "../../../host/client/queries";
import type { ChatSummary } from "../../../host/generated";
import { openChat } from "../../../model/chats";
import { useOverview } from "../../../model/overview";
import { isReviewer } from "./family";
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
  if (!parent && (!role || role === "spec-first" || chat.autopilot)) return null;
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

/** The note that replaces the composer once a subagent has reported. */
export function Finished() {
  return <p className={styles.finished}>{text.finished}</p>;
}
