// Every comment of a workspace in one place, from which the drafts are sent.

import { CheckCheck, MessageSquare, SendHorizontal } from "lucide-react";
import { create } from "zustand";
import { Button } from "../../../base/components/Button";
import { Dialog } from "../../../base/components/Dialog";
import { EmptyState } from "../../../base/components/EmptyState";
import { Tooltip } from "../../../base/components/Tooltip";
import { features } from "../../../extension/api";
import { useKeys } from "../../../extension/keyBindings";
import type { InWorkspace } from "../../../extension/slots";
import type { Comment, WorkspaceId } from "../../../host/generated";
import { useChanges } from "../../../model/changes";
import { useOpenRequest } from "../../../model/signals";
import styles from "./comments.module.css";
import type { Surface } from "./editor";
import { text } from "./messages";
import { isAnswered, isOnShow, isProposed, isUnsent, useComments } from "./queries";
import { Sending } from "./Sending";
import { keep, Thread } from "./Thread";

const MAX_CLOSED = 30;

const useListed = create<{ workspace?: WorkspaceId }>(() => ({}));

export const listComments = (workspace: WorkspaceId) => useListed.setState({ workspace });
const closeList = () => useListed.setState({ workspace: undefined });

interface Props {
  /** Goes to a comment on a changed file. */
  onShowInReview(comment: Comment): void;
}

export function CommentsButton({
  workspace: { id: workspace, foreign },
  onShowInReview,
}: InWorkspace & Props) {
  const comments = useComments(workspace);
  const listed = useListed((state) => state.workspace === workspace);
  const keys = useKeys();
  const reviews = Boolean(useOpenRequest(workspace) && foreign);
  const unsent = comments.filter(isUnsent).length;
  const answers = comments.filter(isAnswered).length;
  const open = comments.filter(({ state }) => state !== "closed").length;
  const proposed = comments.filter(isProposed).length;
  const waiting =
    proposed > 0
      ? text.proposals(proposed)
      : answers > 0
        ? text.answers(answers)
        : text.count(open);
  return (
    <>
      {(open > 0 || reviews) && (
        <Tooltip label={text.show} keys={keys("comments.show")}>
          <Button
            variant={reviews ? "primary" : unsent > 0 ? "plain" : "quiet"}
            icon={unsent > 0 ? SendHorizontal : MessageSquare}
            aria-haspopup="dialog"
            onClick={() => listComments(workspace)}
          >
            {reviews ? text.finishReview(unsent) : unsent > 0 ? text.send(unsent) : waiting}
          </Button>
        </Tooltip>
      )}
      {listed && (
        <CommentList workspace={workspace} comments={comments} onShowInReview={onShowInReview} />
      )}
    </>
  );
}

function CommentList({
  workspace,
  comments,
  onShowInReview,
}: Props & { workspace: WorkspaceId; comments: Comment[] }) {
  const unsent = comments.filter(isUnsent);
  const groups = [
    { title: text.groups.proposed, own: comments.filter(isProposed) },
    { title: text.groups.unsent, own: unsent },
    { title: text.groups.posted, own: comments.filter(({ state }) => state === "posted") },
    { title: text.groups.answered, own: comments.filter(isAnswered) },
    { title: text.groups.sent, own: comments.filter(({ state }) => state === "sent") },
    {
      title: text.groups.closed,
      own: comments.filter(({ state }) => state === "closed").slice(-MAX_CLOSED),
    },
  ].filter(({ own }) => own.length > 0);
  return (
    <Dialog title={text.comments} wide onClose={closeList}>
      {groups.length === 0 && (
        <EmptyState icon={MessageSquare} title={text.none} hint={text.noneHint} />
      )}
      <div className={styles.list}>
        {groups.map(({ title, own }) => (
          <section key={title} aria-label={title}>
            <h3>{title}</h3>
            {own.map((comment) => (
              <PlacedThread
                key={comment.id}
                workspace={workspace}
                comment={comment}
                surface="list"
                onGo={closeList}
                onShowInReview={onShowInReview}
              />
            ))}
            {own.length > 1 && own.every(isProposed) && (
              <Button icon={CheckCheck} onClick={() => own.map((each) => keep(workspace, each))}>
                {text.keepAll}
              </Button>
            )}
          </section>
        ))}
      </div>
      <Sending workspace={workspace} count={unsent.length} onDone={closeList} />
    </Dialog>
  );
}

/** A thread that says where it is. `onGo` is told before the person is taken there. */
export function PlacedThread(
  props: Props & { workspace: WorkspaceId; comment: Comment; surface: Surface; onGo?(): void },
) {
  const { workspace, comment, surface } = props;
  const changed = useChanges(workspace).data?.files;
  function go() {
    props.onGo?.();
    const isChanged = isOnShow(comment) && changed?.some(({ path }) => path === comment.path);
    if (!isChanged) features.showFile(workspace, comment.path, comment.line || undefined);
    else if (comment.line > 0) props.onShowInReview(comment);
    else features.showReview(workspace, comment.path);
  }
  const location = (
    <button type="button" className={styles.where} onClick={go}>
      <bdi>{comment.path}</bdi>
      {comment.line > 0 && `:${comment.line}`}
    </button>
  );
  return (
    <Thread
      workspace={workspace}
      comment={comment}
      surface={surface}
      location={comment.path ? location : undefined}
    />
  );
}
