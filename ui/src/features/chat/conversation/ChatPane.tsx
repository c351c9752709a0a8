import { MessageSquare } from "lucide-react";
import { EmptyState } from "../../../base/components/EmptyState";
import { features } from "../../../extension/api";
import type { InWorkspace } from "../../../extension/slots";
import { useCurrentChat } from "../../../model/chats";
import { Finished, ParentLinks } from "../team/AroundChat";
import { isFinished } from "../team/family";
import { TeamTray } from "../team/TeamTray";
import { Composer } from "./Composer";
import styles from "./chat.module.css";
import { text } from "./messages";
import { Transcript } from "./Transcript";

export function ChatPane({ workspace }: InWorkspace) {
  const chat = useCurrentChat(workspace.id);
  return (
    <div className={styles.pane}>
      {chat && <ParentLinks chat={chat} />}
      {chat?.title ? (
        <features.FileLinks workspace={chat.workspace}>
          <Transcript key={chat.id} chat={chat} />
        </features.FileLinks>
      ) : (
        <div className={styles.transcript}>
          <EmptyState
            icon={MessageSquare}
            title={text.emptyTitle}
            hint={workspace.kind === "default" ? text.emptyInPlace : text.emptyHint}
          />
        </div>
      )}
      {chat && <TeamTray chat={chat} />}
      {chat && isFinished(chat) ? <Finished /> : <Composer workspace={workspace} chat={chat} />}
    </div>
  );
}
