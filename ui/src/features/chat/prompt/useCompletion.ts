import { type KeyboardEvent, type RefObject, useState } from "react";
import { flushSync } from "react-dom";
import type { WorkspaceId } from "../../../host/generated";
import { editDraft, useDraft } from "../../../model/drafts";
import { type Suggestion, useSuggestions } from "./suggestions";
import { completed, tokenAt } from "./token";

/** Completes the `@file` or `/command` at the caret of a draft's text box. */
export function useCompletion(
  workspace: WorkspaceId | undefined,
  scope: string,
  input: RefObject<HTMLTextAreaElement | null>,
  beginsChat: boolean,
) {
  const value = useDraft(scope).text;
  // There is no caret until the person types, so a restored draft opens no list.
  const [caret, setCaret] = useState<number>();
  const [steps, setSteps] = useState(0);
  const token = caret === undefined || caret > value.length ? undefined : tokenAt(value, caret);
  const {
    list = [],
    failure,
    ready,
  } = useSuggestions(workspace ?? "", workspace ? token : undefined, beginsChat);
  const active = Math.min(steps, list.length - 1);
  const close = () => setCaret(undefined);

  function choose({ name }: Suggestion): void {
    if (!token) return;
    const next = completed(value, token, name);
    flushSync(() => {
      editDraft(scope, { text: next.text });
      close();
    });
    input.current?.setSelectionRange(next.caret, next.caret);
  }

  /** Whether the list took the key. */
  function takes({ key, shiftKey }: KeyboardEvent): boolean {
    const chosen = list[active];
    if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) close();
    if (!token || !chosen || shiftKey) return false;
    if (key === "ArrowDown") setSteps((active + 1) % list.length);
    else if (key === "ArrowUp") setSteps((active + list.length - 1) % list.length);
    // Enter on a name that is typed in full sends the message.
    else if (key === "Tab" || (key === "Enter" && chosen.name !== token.query)) choose(chosen);
    else return false;
    return true;
  }

  return {
    shown: token && ready ? { sign: token.sign, list, failure, active, onChoose: choose } : null,
    takes,
    close,
    typedAt(position: number): void {
      setCaret(position);
      setSteps(0);
    },
  };
}
