import { MessageSquare, MessageSquarePlus, Search, Square } from "lucide-react";
import type { Command, Contribution } from "../../../extension/slots";
import { call } from "../../../host/client/calls";
import type { WorkspaceId } from "../../../host/generated";
import { currentChat, showNewChat } from "../../../model/chats";
import { showPane } from "../../../model/layout";
import { useOverview } from "../../../model/overview";
import { chatCommands } from "./ChatMenu";
import { ChatPane } from "./ChatPane";
import { ChatSwitcher } from "./ChatSwitcher";
import { ChatDialogs, searchChats } from "./dialogs";
import { text } from "./messages";

function stop(workspace: WorkspaceId) {
  const chat = currentChat(useOverview.getState(), workspace);
  return chat && chat.state.kind !== "resting" && (() => call("chat.stop", { chat: chat.id }));
}

const onCurrentChat = chatCommands.map(
  ({ run, ...command }): Command => ({
    ...command,
    at({ workspace }) {
      const chat = workspace && currentChat(useOverview.getState(), workspace.id);
      return chat?.title ? () => run(chat) : undefined;
    },
  }),
);

export default {
  overlays: [{ id: "chat", order: 30, View: ChatDialogs }],
  panes: [
    {
      id: "chat",
      region: "centre",
      order: 10,
      title: text.chat,
      icon: MessageSquare,
      Actions: ChatSwitcher,
      View: ChatPane,
    },
  ],
  commands: [
    {
      id: "chat.show",
      title: text.showChat,
      icon: MessageSquare,
      keys: "$mod+1",
      at: ({ workspace }) => workspace && (() => showPane(workspace.id, "centre", "chat")),
    },
    {
      id: "chat.new",
      title: text.newChat,
      icon: MessageSquarePlus,
      keys: "$mod+T",
      at: ({ workspace }) => workspace && (() => showNewChat(workspace.id)),
    },
    {
      id: "chat.stop",
      title: text.stopAgent,
      icon: Square,
      keys: "$mod+.",
      at: ({ workspace }) => workspace && stop(workspace.id),
    },
    {
      id: "chat.search",
      title: text.search,
      icon: Search,
      keys: "$mod+Shift+H",
      at: () => searchChats,
    },
    ...onCurrentChat,
  ],
} satisfies Contribution;
