import { Check, ChevronDown, MessageSquare, Plus } from "lucide-react";
import { useShallow } from "zustand/shallow";
import type { InWorkspace } from "../app/parts";
import { Button, IconButton } from "../components/Button";
import { EmptyState } from "../components/EmptyState";
import { Menu, MenuItem } from "../components/Menu";
import { Spinner } from "../components/Spinner";
import { useKeys } from "../palette/shortcuts";
import type { ChatSummary } from "../protocol/generated";
import { chatsIn, useOverview } from "../state/overview";
import { Composer } from "./Composer";
import styles from "./chat.module.css";
import { text } from "./messages";
import { chatOnShow, showNewChat, shownChat } from "./shown";
import { Transcript } from "./Transcript";

export function ChatPane({ workspace }: InWorkspace) {
  const id = shownChat.useValue(workspace.id);
  const chat = useOverview((overview) => chatOnShow(overview, workspace.id, id));
  return (
    <div className={styles.pane}>
      <ChatSwitcher workspace={workspace} shown={chat} />
      {chat?.title ? (
        <Transcript key={chat.id} chat={chat} />
      ) : (
        <div className={styles.transcript}>
          <EmptyState
            icon={MessageSquare}
            title={text.emptyTitle}
            hint={workspace.kind === "default" ? text.emptyInPlace : text.emptyHint}
          />
        </div>
      )}
      <Composer workspace={workspace} chat={chat} />
    </div>
  );
}

function ChatSwitcher({ workspace, shown }: InWorkspace & { shown?: ChatSummary }) {
  const chats = useOverview(useShallow((overview) => chatsIn(overview, workspace.id)));
  const keys = useKeys();
  if (chats.length === 0) return null;
  return (
    <div className={styles.switcher}>
      <Menu
        trigger={
          <Button variant="quiet" className={styles.chatTitle}>
            <span className="truncate">
              {shown ? text.position(chats.indexOf(shown) + 1, chats.length) : text.newChat}
            </span>
            <ChevronDown aria-hidden />
          </Button>
        }
      >
        {chats.map((chat) => (
          <MenuItem
            key={chat.id}
            icon={MessageSquare}
            label={chat.title || text.newChat}
            trailing={
              chat === shown ? (
                <Check aria-label={text.shown} />
              ) : (
                chat.state.kind !== "resting" && <Spinner />
              )
            }
            onSelect={() => shownChat.set(chat.id, workspace.id)}
          />
        ))}
      </Menu>
      <IconButton
        icon={Plus}
        label={text.newChat}
        keys={keys("chat.new")}
        onClick={() => showNewChat(workspace.id)}
      />
    </div>
  );
}
