// Sending the drafts: to the agent, or to the pull request as one review.
import { GitPullRequest, SendHorizontal } from "lucide-react";
import { useState } from "react";
import { Button } from "../../../base/components/Button";
import { TextArea } from "../../../base/components/Field";
import { Segments } from "../../../base/components/Segments";
import { useAction } from "../../../base/components/useAction";
import { toast } from "../../../base/feedback/toasts";
import { byTouch } from "../../../base/platform/where";
import { FailureNotice } from "../../../extension/FailureNotice";
import { call } from "../../../host/client/calls";
import type { WorkspaceId } from "../../../host/generated";
import { currentChat, showChat } from "../../../model/chats";
import { useOverview, useTask } from "../../../model/overview";
import { useOpenRequest } from "../../../model/signals";
import { rowsFor, submits } from "./CommentBox";
import styles from "./comments.module.css";
import { typed } from "./editor";
import { text } from "./messages";
import { usePresent } from "./queries";

const DECISIONS = ["none", "approved", "changesRequested"] as const;

export function Sending(props: { workspace: WorkspaceId; count: number; onDone(): void }) {
  const { workspace, count } = props;
  const scope = `${workspace}:note`;
  const note = typed.useValue(scope) ?? "";
  const present = usePresent(workspace);
  // An approval is of what was shown when the person asked, whatever is pushed afterwards.
  const [snapshot] = useState(present?.snapshot);
  const [choice, choose] = useState<(typeof DECISIONS)[number]>("none");
  const canPost = Boolean(useOpenRequest(workspace));
  const reviews = Boolean(useTask(workspace)?.workspace.foreign) && canPost;

  async function toAgent() {
    const shown = currentChat(useOverview.getState(), workspace)?.id;
    const { chat, comments } = await call("review.send", { workspace, chat: shown, note, present });
    const action = { label: text.showChat, run: () => showChat(workspace, chat) };
    toast({ message: text.sent(comments), action });
  }
  async function toForge() {
    const decision = choice === "none" ? undefined : choice;
    const { submitted } = await call("request.review", { workspace, note, decision, snapshot });
    toast({ message: text.reviewPosted(submitted) });
  }
  const send = useAction(async (posts: boolean) => {
    await (posts ? toForge() : toAgent());
    typed.set(null, scope);
    props.onDone();
  });
  if (count === 0 && !reviews) return null;

  const button = (posts: boolean, label: string) => (
    <Button
      variant={posts === reviews ? "primary" : "plain"}
      large
      icon={posts ? GitPullRequest : SendHorizontal}
      busy={send.isPending && send.variables === posts}
      disabled={send.isPending}
      onClick={() => send.mutate(posts)}
    >
      {label}
    </Button>
  );
  return (
    <>
      {send.error && <FailureNotice failure={send.error} />}
      <div className={styles.sending} data-posts={canPost}>
        <TextArea
          autoFocus={!byTouch}
          aria-label={text.note}
          placeholder={text.notePlaceholder}
          rows={rowsFor(note)}
          value={note}
          onChange={(event) => typed.set(event.target.value || null, scope)}
          onKeyDown={(event) => {
            if (!submits(event)) return;
            event.preventDefault();
            if (!send.isPending) send.mutate(reviews);
          }}
        />
        {reviews && (
          <Segments
            label={text.decision}
            value={choice}
            options={DECISIONS.map((value) => ({ value, label: text.decisions[value] }))}
            onChange={choose}
          />
        )}
        {canPost && !reviews && button(true, text.post)}
        {count > 0 && button(false, canPost ? text.sendToAgent : text.send(count))}
        {reviews && button(true, text.submitReview)}
      </div>
    </>
  );
}
