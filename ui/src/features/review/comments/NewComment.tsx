import { useState } from "react";
import { useAction } from "../../../base/components/useAction";
import { features } from "../../../extension/api";
import { FailureNotice } from "../../../extension/FailureNotice";
import { Markdown } from "../../../extension/views/markdown/Markdown";
import { call } from "../../../host/client/calls";
import type { Lines, Node, WorkspaceId } from "../../../host/generated";
import { CommentBox, describeLines } from "./CommentBox";
import styles from "./comments.module.css";
import type { NewCommentEditor } from "./editor";
import { text } from "./messages";

const bringIntoView = (element: HTMLElement | null) =>
  element?.scrollIntoView({ block: "nearest" });

/** The box for a new comment. What is typed there can also be asked of a model, which answers in place. */
export function NewComment(props: {
  workspace: WorkspaceId;
  editor: NewCommentEditor;
  shownAt?: Lines;
}) {
  const { workspace, editor, shownAt = editor.lines } = props;
  const { lines, counted, area } = editor;
  const [answer, setAnswer] = useState<{
    question: string;
    blocks: Node[];
    about: NewCommentEditor;
  }>();
  const ask = useAction(async (question: string) => {
    const side = lines.side === "old" ? { from: counted.snapshot } : { to: counted.snapshot };
    const { blocks } = await call("review.explain", {
      workspace,
      path: counted.path,
      lines,
      question,
      ...side,
    });
    setAnswer({ question, blocks, about: editor });
  });
  const place = lines.line > 0 ? lines : { area };
  return (
    <div className={styles.thread} data-state="draft">
      <header>{lines.line > 0 ? describeLines(shownAt) : area ? text.onArea : text.onFile}</header>
      <CommentBox
        workspace={workspace}
        editor={editor}
        placeholder={text.placeholder}
        verb={text.add}
        save={(words) => call("review.comment", { workspace, ...counted, ...place, text: words })}
        also={
          lines.line > 0
            ? { label: text.ask, busy: ask.isPending, run: (words) => ask.mutate(words) }
            : undefined
        }
      />
      {ask.error && <FailureNotice failure={ask.error} />}
      {answer?.about === editor && (
        <section ref={bringIntoView} className={styles.answer} aria-label={text.answer}>
          <p>{answer.question}</p>
          <features.FileLinks workspace={workspace}>
            <Markdown blocks={answer.blocks} />
          </features.FileLinks>
        </section>
      )}
    </div>
  );
}
