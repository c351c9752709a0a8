import { Bot, GitPullRequest } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { useAction } from "../../../base/components/useAction";
import { reportFailure, toast } from "../../../base/feedback/toasts";
import { call } from "../../../host/client/calls";
import type { Comment, WorkspaceId } from "../../../host/generated";
import { agentChat, showChat } from "../../../model/chats";
import { useTask } from "../../../model/overview";
import { text } from "./messages";

/** A pull request's thread goes to the agent, and the person's reply to the forge, by a click each. */
export function ForgeActions({ workspace, comment }: { workspace: WorkspaceId; comment: Comment }) {
  const isForeign = Boolean(useTask(workspace)?.workspace.foreign);
  const comments = [comment.id];
  const send = useAction(async () => {
    const { chat } = await call("request.fix", {
      workspace,
      chat: agentChat(workspace)?.id,
      comments,
    });
    const action = { label: text.showChat, run: () => showChat(workspace, chat) };
    toast({ message: text.sentToAgent, action });
  });
  const post = useAction(() => call("request.review", { workspace, comments }));
  if (comment.forge && comment.state === "reopened") {
    return (
      <Button
        variant="quiet"
        icon={GitPullRequest}
        busy={post.isPending}
        onClick={() => post.mutate(undefined, { onError: reportFailure })}
      >
        {text.postReply}
      </Button>
    );
  }
  if (comment.state !== "posted" || isForeign) return null;
  return (
    <Button
      variant="quiet"
      icon={Bot}
      busy={send.isPending}
      onClick={() => send.mutate(undefined, { onError: reportFailure })}
    >
      {text.sendToAgent}
    </Button>
  );
}
