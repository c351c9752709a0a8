import { Check, CircleCheck, Clock, MessageSquare, Pencil, Reply, Trash2 } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { Button } from "../components/Button";
import { reportFailure, toast } from "../components/toasts";
import { Markdown } from "../markdown/Markdown";
import type { Comment, WorkspaceId } from "../protocol/generated";
import { call } from "../protocol/host";
import { isUnsent } from "./answers";
import { CommentBox, describeLines, keepFocusNear } from "./CommentBox";
import styles from "./comments.module.css";
import { text } from "./messages";
import { type Surface, startWriting, useWritings } from "./writing";

const icons = {
  draft: Pencil,
  reopened: Pencil,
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
  if (!isUnsent(comment)) return;
  const words = comment.replies.at(-1)?.text ?? comment.text;
  const run = () => call("review.write", { workspace, id, text: words }).catch(reportFailure);
  toast({ message: text.deleted, action: { label: text.undo, run } });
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
  const writing = useWritings(({ [workspace]: open }) =>
    open?.kind === "reply" && open.id === id && open.surface === surface ? open : undefined,
  );
  const said = [{ byAgent: false, text: comment.text, blocks: [], at: 0 }, ...comment.replies];
  const unsent = isUnsent(comment);
  const edited = unsent && writing ? said.pop() : undefined;
  const settled = state === "resolved" || state === "closed";
  const verb = settled ? text.reopen : text.reply;
  const Icon = icons[state];
  function end(event: MouseEvent) {
    keepFocusNear(event.currentTarget);
    dismiss(workspace, comment).catch(reportFailure);
  }
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form
    <div role="group" className={styles.thread} data-state={state} aria-label={text.thread(id)}>
      <header>
        <strong>
          <Icon aria-hidden />
          {text.states[state]}
        </strong>
        {comment.outdated && (
          <span className={styles.outdated} title={text.outdatedHint}>
            {text.outdated}
          </span>
        )}
        {location ?? <span className="truncate">{describeLines(comment)}</span>}
        {!writing && (
          <span className={styles.actions}>
            <Button
              variant="quiet"
              icon={unsent ? Pencil : Reply}
              onClick={() => startWriting(workspace, { kind: "reply", surface, id })}
            >
              {unsent ? text.edit : verb}
            </Button>
            {state !== "closed" && (
              <Button variant="quiet" icon={state === "draft" ? Trash2 : Check} onClick={end}>
                {state === "draft" ? text.delete : text.close}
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
          <b>{remark.byAgent ? text.agent : text.you}</b>
          {remark.byAgent ? (
            <Markdown blocks={remark.blocks} />
          ) : (
            <p>{remark.text || <em>{text.reopenedSilently}</em>}</p>
          )}
        </div>
      ))}
      {writing && (
        <CommentBox
          workspace={workspace}
          writing={writing}
          initial={edited?.text}
          placeholder={state === "draft" ? text.placeholder : text.replyPlaceholder}
          verb={unsent ? text.save : verb}
          mayBeEmpty={state !== "draft"}
          save={(words) => call("review.write", { workspace, id, text: words })}
        />
      )}
    </div>
  );
}
