// What opens over a terminal.
import { ArrowDown, ArrowUp, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { coalesced } from "../../base/async/coalesced";
import { Button, IconButton } from "../../base/components/Button";
import { Input } from "../../base/components/Field";
import { call } from "../../host/client/calls";
import type { FindStep, TerminalId, TerminalMatches } from "../../host/generated";
import { unlessClosed } from "./input";
import { text } from "./messages";
import styles from "./terminal.module.css";

interface Props {
  terminal: TerminalId;
  onClose(): void;
}

export function FindBar({ terminal, onClose }: Props) {
  const [found, setFound] = useState<TerminalMatches>();
  const wanted = useRef<{ query: string; step: FindStep }>({ query: "", step: "stay" });
  const [ask] = useState(() =>
    coalesced(async () => {
      const asked = wanted.current;
      const matches = await call("terminal.find", { terminal, ...asked });
      setFound(asked.query ? matches : undefined);
    }),
  );
  function find(step: FindStep, query = wanted.current.query) {
    wanted.current = { query, step };
    ask().catch(unlessClosed);
  }
  // biome-ignore lint/correctness/useExhaustiveDependencies: only closing ends the search
  useEffect(() => () => find("stay", ""), []);
  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Enter") find(event.shiftKey ? "newer" : "older");
    if (event.key === "Escape") onClose();
  }
  const disabled = !found?.count;
  return (
    <search className={styles.find}>
      <Input
        data-repeatable
        autoFocus
        aria-label={text.find}
        placeholder={text.find}
        onChange={(event) => find("stay", event.target.value)}
        onKeyDown={onKeyDown}
      />
      <output>
        {found && (found.count ? text.match(found.current, found.count) : text.noMatch)}
      </output>
      <IconButton
        icon={ArrowUp}
        data-repeatable
        label={text.older}
        keys="Enter"
        disabled={disabled}
        onClick={() => find("older")}
      />
      <IconButton
        icon={ArrowDown}
        data-repeatable
        label={text.newer}
        keys="Shift+Enter"
        disabled={disabled}
        onClick={() => find("newer")}
      />
      <IconButton icon={X} label={text.closeFind} onClick={onClose} />
    </search>
  );
}

/** The scrollback and the screen as they were on opening, so that a reader keeps their place. */
export function PlainText({ terminal, onClose }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    call("terminal.text", { terminal, scrollback: true }).then(({ lines }) => {
      if (!field.current) return;
      field.current.value = lines.join("\n").trimEnd();
      field.current.focus();
      field.current.scrollTop = field.current.scrollHeight;
    }, unlessClosed);
  }, [terminal]);
  return (
    <div className={styles.plain}>
      <textarea
        ref={field}
        aria-label={text.plainText}
        // Not `readOnly`, which would hide the caret that a reader moves through the text.
        aria-readonly
        spellCheck={false}
        onBeforeInput={(event) => event.preventDefault()}
        onKeyDown={(event) => event.key === "Escape" && onClose()}
      />
      <Button className={styles.leave} onClick={onClose}>
        {text.leavePlain}
      </Button>
    </div>
  );
}
