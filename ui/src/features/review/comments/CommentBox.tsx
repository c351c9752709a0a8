import { type KeyboardEvent, useEffect, useRef } from "react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { TextArea } from "../../../base/components/Field";
import { Keys } from "../../../base/components/Keys";
import { useAction } from "../../../base/components/useAction";
import { toast } from "../../../base/feedback/toasts";
import { isComposing } from "../../../base/keys/composing";
import { byTouch } from "../../../base/platform/where";
import { call } from "../../../host/client/calls";
import type { Lines, WorkspaceId } from "../../../host/generated";
import styles from "./comments.module.css";
import { text } from "./messages";
import { type NewWriting, startWriting, stopWriting, typed, type Writing } from "./writing";

/** A box that scrolls back into view must not take the focus again. */
const focused = new WeakSet<Writing>();

export const submits = (event: KeyboardEvent) =>
  event.key === "Enter" && !event.shiftKey && !byTouch && !isComposing(event);

export const rowsFor = (words: string) => Math.min(12, Math.max(2, words.split("\n").length));

/** Before what has the focus goes, hands it to the pane around, so that its keys go on working. */
export function keepFocusNear(element: Element | null): void {
  const pane = element?.closest("[data-keeps-focus], .cm-editor, [role=dialog]");
  const target = pane?.querySelector(":scope > .cm-scroller > .cm-content") ?? pane;
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
}

export const describeLines = ({ side, line, endLine }: Lines) =>
  side === "old" ? text.onRemovedLines(line, endLine) : text.onLines(line, endLine);

export function CommentBox(props: {
  workspace: WorkspaceId;
  writing: Writing;
  initial?: string;
  placeholder: string;
  verb: string;
  mayBeEmpty?: boolean;
  save(words: string): Promise<unknown>;
}) {
  const { workspace, writing, initial = "" } = props;
  const scope = writing.kind === "new" ? workspace : `${workspace}:${writing.id}`;
  const words = typed.useValue(scope) ?? initial;
  const area = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    const field = area.current;
    if (!field || focused.has(writing)) return;
    field.focus({ preventScroll: true });
    if (document.activeElement === field) focused.add(writing);
    field.setSelectionRange(field.value.length, field.value.length);
    field.parentElement?.scrollIntoView({ block: "nearest" });
  }, [writing]);

  function close() {
    if (area.current?.parentElement?.contains(document.activeElement)) keepFocusNear(area.current);
    typed.set(null, scope);
    stopWriting(workspace);
  }
  function cancel() {
    close();
    if (words.trim() === "" || words === initial) return;
    const run = () => {
      typed.set(words, scope);
      startWriting(workspace, { ...writing });
    };
    toast({ message: text.discarded, action: { label: text.undo, run } });
  }
  const save = useAction(() => props.save(words).then(close));
  const ready = (props.mayBeEmpty || words.trim() !== "") && !save.isPending;
  function onKeyDown(event: KeyboardEvent) {
    if (submits(event)) {
      event.preventDefault();
      if (ready) save.mutate();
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

export function NewComment({
  workspace,
  writing,
}: {
  workspace: WorkspaceId;
  writing: NewWriting;
}) {
  const { lines, counted } = writing;
  return (
    <div className={styles.thread} data-state="draft">
      <header>{describeLines(lines)}</header>
      <CommentBox
        workspace={workspace}
        writing={writing}
        placeholder={text.placeholder}
        verb={text.add}
        save={(words) => call("review.comment", { workspace, ...counted, ...lines, text: words })}
      />
    </div>
  );
}
