import { type KeyboardEvent, useEffect, useRef } from "react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { TextArea } from "../../../base/components/Field";
import { Keys } from "../../../base/components/Keys";
import { useAction } from "../../../base/components/useAction";
import { toast } from "../../../base/feedback/toasts";
import { isComposing } from "../../../base/keys/composing";
import { byTouch } from "../../../base/platform/where";
import type { Lines, WorkspaceId } from "../../../host/generated";
import styles from "./comments.module.css";
import {
  type CommentEditor,
  closeCommentEditor,
  openCommentEditor,
  typed,
  typedScope,
} from "./editor";
import { text } from "./messages";

/** The boxes that have had the focus, and must not take it again on scrolling back into view. */
const focused = new WeakSet<CommentEditor>();

export const submits = (event: KeyboardEvent) =>
  event.key === "Enter" && !event.shiftKey && !byTouch && !isComposing(event);

export const rowsFor = (words: string) => Math.min(12, Math.max(2, words.split("\n").length));

/** Hands the focus to the pane around an element that is about to go, so that its keys still work. */
export function keepFocusNear(element: Element | null): void {
  const pane = element?.closest("[data-keeps-focus], .cm-editor, [role=dialog]");
  const target = pane?.querySelector(":scope > .cm-scroller > .cm-content") ?? pane;
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
}

export const describeLines = ({ side, line, endLine }: Lines) =>
  side === "old" ? text.onRemovedLines(line, endLine) : text.onLines(line, endLine);

export function CommentBox(props: {
  workspace: WorkspaceId;
  editor: CommentEditor;
  initial?: string;
  placeholder: string;
  verb: string;
  mayBeEmpty?: boolean;
  save(words: string): Promise<unknown>;
  /** Another thing to do with the words, which leaves the box open. */
  also?: { label: string; busy: boolean; run(words: string): void };
}) {
  const { workspace, editor, initial = "" } = props;
  const scope = typedScope(workspace, editor);
  const words = typed.useValue(scope) ?? initial;
  const area = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    const field = area.current;
    if (!field || focused.has(editor)) return;
    field.focus({ preventScroll: true });
    if (document.activeElement === field) focused.add(editor);
    field.setSelectionRange(field.value.length, field.value.length);
    field.parentElement?.scrollIntoView({ block: "nearest" });
  }, [editor]);

  function close() {
    if (area.current?.parentElement?.contains(document.activeElement)) keepFocusNear(area.current);
    typed.set(null, scope);
    closeCommentEditor(workspace);
  }
  function cancel() {
    close();
    if (words.trim() === "" || words === initial) return;
    const run = () => {
      typed.set(words, scope);
      openCommentEditor(workspace, { ...editor });
    };
    toast({ message: text.discarded, action: { label: text.undo, run } });
  }
  const save = useAction(() => props.save(words).then(close));
  const ready = (props.mayBeEmpty || words.trim() !== "") && !save.isPending;
  function onKeyDown(event: KeyboardEvent) {
    if (submits(event)) {
      event.preventDefault();
      if (ready && event.altKey && props.also) props.also.run(words);
      else if (ready) save.mutate();
    } else if (event.key === "Escape" && !isComposing(event)) cancel();
  }
  return (
    <div className={styles.box} data-takes-escape>
      <TextArea
        ref={area}
        aria-label={text.comment}
        placeholder={props.placeholder}
        rows={rowsFor(words)}
        value={words}
        onChange={(event) => typed.set(event.target.value, scope)}
        onKeyDown={onKeyDown}
      />
      {save.error && <ErrorNotice failure={save.error} />}
      <footer>
        <Button variant="quiet" onClick={cancel}>
          {text.cancel}
        </Button>
        {props.also && (
          <Button
            disabled={!ready}
            busy={props.also.busy}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => props.also?.run(words)}
          >
            {props.also.label}
          </Button>
        )}
        <Button
          variant="primary"
          disabled={!ready}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => save.mutate()}
        >
          {props.verb}
          <span aria-hidden className={styles.key}>
            <Keys keys="Enter" />
          </span>
        </Button>
      </footer>
    </div>
  );
}
