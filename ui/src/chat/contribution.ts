import { MessageSquare, MessageSquarePlus, Square } from "lucide-react";
import type { Contribution } from "../app/parts";
import type { WorkspaceId } from "../protocol/generated";
import { call } from "../protocol/host";
import { showPane } from "../state/layout";
import { useOverview } from "../state/overview";
import { ChatPane } from "./ChatPane";
import { ChatSwitcher } from "./ChatSwitcher";
import { text } from "./messages";
import { chatOnShow, showNewChat } from "./shown";

function stop(workspace: WorkspaceId) {
  const chat = chatOnShow(useOverview.getState(), workspace);
  return chat && chat.state.kind !== "resting" && (() => call("chat.stop", { chat: chat.id }));
}

export default {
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
  ],
} satisfies Contribution;
