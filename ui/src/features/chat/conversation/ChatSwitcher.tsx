import { Check, ChevronDown, MessageSquare, OctagonAlert, Plus } from "lucide-react";
import { useShallow } from "zustand/shallow";
import { Button, IconButton } from "../../../base/components/Button";
import { Menu, MenuItem } from "../../../base/components/Menu";
import { Spinner } from "../../../base/components/Spinner";
import { useKeys } from "../../../extension/keyBindings";
import type { InWorkspace } from "../../../extension/slots";
import { isWorking, ownChat, showNewChat, shownChat, useCurrentChat } from "../../../model/chats";
import { chatsIn, useOverview } from "../../../model/overview";
import { RolesButton } from "../team/Roles";
import { ChatMenu } from "./ChatMenu";
import styles from "./chat.module.css";
import { text } from "./messages";

export function ChatSwitcher({ workspace }: InWorkspace) {
  const current = useCurrentChat(workspace.id);
  const shown = useOverview((overview) => current && ownChat(overview, current));
  const chats = useOverview(useShallow((overview) => chatsIn(overview, workspace.id)));
  const keys = useKeys();
  if (chats.length === 0) return <RolesButton workspace={workspace.id} />;
  return (
    <>
      {(chats.length > 1 || !shown) && (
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
                ) : chat.stuck ? (
                  <OctagonAlert role="img" aria-label={text.stuck} />
                ) : (
                  isWorking(chat) && <Spinner />
                )
              }
              onSelect={() => shownChat.set(chat.id, workspace.id)}
            />
          ))}
        </Menu>
      )}
      <IconButton
        icon={Plus}
        label={text.newChat}
        keys={keys("chat.new")}
        onClick={() => showNewChat(workspace.id)}
      />
      <RolesButton workspace={workspace.id} />
      {current?.title && <ChatMenu chat={current} />}
    </>
  );
}
