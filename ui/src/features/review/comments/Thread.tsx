import {
  Check,
  CircleCheck,
  Clock,
  GitPullRequest,
  MessageSquare,
  Pencil,
  Reply,
  ScanEye,
  Trash2,
} from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { Button } from "../../../base/components/Button";
import { reportFailure, toast } from "../../../base/feedback/toasts";
import { features } from "../../../extension/api";
import { Markdown } from "../../../extension/views/markdown/Markdown";
import { call } from "../../../host/client/calls";
import type { ChatId, Comment, WorkspaceId } from "../../../host/generated";
import { openChat } from "../../../model/chats";
import { useOverview } from "../../../model/overview";
import { CommentBox, describeLines, keepFocusNear } from "./CommentBox";
import styles from "./comments.module.css";
import { openCommentEditor, type Surface, useCommentEditors } from "./editor";
import { ForgeActions } from "./ForgeActions";
import { text } from "./messages";
import { isProposed, isUnsent } from "./queries";

const icons = {
  proposed: ScanEye,
  draft: Pencil,
  reopened: Pencil,
  posted: GitPullRequest,
  sent: Clock,
  answered: MessageSquare,
  resolved: CircleCheck,
  closed: Check,
  discarded: Trash2,
};

const QUOTED_LINES = 6;

/** Closes a thread. A draft has nothing to close, so it is deleted. */
export async function dismiss(workspace: WorkspaceId, comment: Comment): Promise<void> {
  const { id } = comment;
  await call("review.close", { workspace, id });
  if (!isUnsent(comment) && !isProposed(comment)) return;
  const words = comment.replies.at(-1)?.text ?? comment.text;
  const run = () => call("review.write", { workspace, id, text: words }).catch(reportFailure);
  toast({ message: text.deleted, action: { label: text.undo, run } });
}

/** A reviewer's draft becomes one of the person's, and goes with the next send. */
export const keep = (workspace: WorkspaceId, { id, text: words }: Comment) =>
  call("review.write", { workspace, id, text: words }).catch(reportFailure);

function Reviewer({ chat }: { chat: ChatId }) {
  const reviewer = useOverview(({ chats }) => chats[chat]);
  if (!reviewer) return text.reviewer;
  return (
    <button type="button" className={styles.where} onClick={() => openChat(reviewer)}>
      {text.reviewer}
    </button>
  );
}

export function Thread(props: {
  workspace: WorkspaceId;
  comment: Comment;
  surface: Surface;
  /** Says where it is, when it is not shown under its code. */
  location?: ReactNode;
}) {
  const { workspace, comment, surface, location } = props;
  const { id, state, quote } = comment;
  const editor = useCommentEditors(({ [workspace]: open }) =>
    open?.kind === "reply" && open.id === id && open.surface === surface ? open : undefined,
  );
  const { reviewer, blocks, forge } = comment;
  const opening = { byAgent: reviewer !== null, text: comment.text, blocks, forge, at: 0 };
  const said = [opening, ...comment.replies];
  const proposed = isProposed(comment);
  const isDraft = proposed || state === "draft";
  const unsent = proposed || isUnsent(comment);
  const edited = unsent && editor ? said.pop() : undefined;
  const settled = state === "resolved" || state === "closed";
  const verb = settled ? text.reopen : text.reply;
  const Icon = icons[state];
  function end(event: MouseEvent) {
    keepFocusNear(event.currentTarget);
    dismiss(workspace, comment).catch(reportFailure);
  }
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form
    <div
      role="group"
      className={styles.thread}
      data-state={state}
      data-reviewed={reviewer !== null}
      data-posted={forge !== null}
      aria-label={text.thread(id)}
    >
      <header>
        <strong>
          <Icon aria-hidden />
          {forge && state === "reopened" ? text.unpostedReply : text.states[state]}
        </strong>
        {comment.outdated && (
          <span className={styles.outdated} title={text.outdatedHint}>
            {text.outdated}
          </span>
        )}
        {location ?? (
          <bdi className="truncate">
            {comment.line > 0
              ? describeLines(comment)
              : (comment.area ? text.areaNumber(id) : "") + (comment.path || text.wholeChange)}
          </bdi>
        )}
        {!editor && (
          <span className={styles.actions}>
            <ForgeActions workspace={workspace} comment={comment} />
            {proposed && (
              <Button
                variant="quiet"
                icon={Check}
                onClick={(event) => {
                  keepFocusNear(event.currentTarget);
                  void keep(workspace, comment);
                }}
              >
                {text.keep}
              </Button>
            )}
            <Button
              variant="quiet"
              icon={unsent ? Pencil : Reply}
              onClick={() => openCommentEditor(workspace, { kind: "reply", surface, id })}
            >
              {unsent ? text.edit : verb}
            </Button>
            {state !== "closed" && (
              <Button variant="quiet" icon={isDraft ? Trash2 : Check} onClick={end}>
                {proposed ? text.drop : isDraft ? text.delete : text.close}
              </Button>
            )}
          </span>
        )}
      </header>
      {(comment.outdated || location) && quote.length > 0 && (
        <pre className={styles.quote}>
          {quote.slice(0, QUOTED_LINES).join("\n")}
          {quote.length > QUOTED_LINES && <em>{text.moreLines(quote.length - QUOTED_LINES)}</em>}
        </pre>
      )}
      {said.map((remark) => (
        <div key={`${remark.at}${remark.text}`} className={styles.remark}>
          <b>
            {remark === opening && reviewer ? (
              <Reviewer chat={reviewer} />
            ) : remark.forge && !remark.forge.isOwn ? (
              <bdi>{remark.forge.author}</bdi>
            ) : remark.byAgent ? (
              text.agent
            ) : (
              text.you
            )}
          </b>
          {remark.byAgent || remark.forge ? (
            <features.FileLinks workspace={workspace}>
              <Markdown blocks={remark.blocks} />
            </features.FileLinks>
          ) : (
            <p>{remark.text || <em>{text.reopenedSilently}</em>}</p>
          )}
        </div>
      ))}
      {editor && (
        <CommentBox
          workspace={workspace}
          editor={editor}
          initial={edited?.text}
          placeholder={
            isDraft ? text.placeholder : forge ? text.forgePlaceholder : text.replyPlaceholder
          }
          verb={unsent ? text.save : verb}
          mayBeEmpty={!isDraft}
          save={(words) => call("review.write", { workspace, id, text: words })}
        />
      )}
    </div>
  );
}
