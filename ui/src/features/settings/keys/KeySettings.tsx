import { RotateCcw } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { Button, IconButton } from "../../../base/components/Button";
import { Input } from "../../../base/components/Field";
import { Keys } from "../../../base/components/Keys";
import { toast } from "../../../base/feedback/toasts";
import { chordOf, isReserved, isTyping, keyNames } from "../../../base/keys/chords";
import { bind, chosenKeys, useCommands } from "../../../extension/keyBindings";
import { contributed } from "../../../extension/registry";
import type { Command } from "../../../extension/slots";
import styles from "./keys.module.css";
import { text } from "./messages";

export function KeySettings() {
  const [filter, setFilter] = useState("");
  const chosen = chosenKeys.useValue();
  const shown = useCommands().filter(({ title, keys = "" }) =>
    `${title} ${keyNames(keys).join("+")}`.toLowerCase().includes(filter.trim().toLowerCase()),
  );
  function resetAll() {
    chosenKeys.merge(Object.fromEntries(Object.keys(chosen).map((id) => [id, null])));
    toast({
      message: text.wereReset,
      action: { label: text.undo, run: () => chosenKeys.merge(chosen) },
    });
  }
  return (
    <>
      <div className={styles.top}>
        <Input
          aria-label={text.filter}
          placeholder={text.filter}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
        <Button large disabled={Object.keys(chosen).length === 0} onClick={resetAll}>
          {text.resetAll}
        </Button>
      </div>
      <ul className={styles.list}>
        {shown.map((command) => (
          <Binding key={command.id} command={command} changed={command.id in chosen} />
        ))}
      </ul>
      {shown.length === 0 && <p className={styles.note}>{text.noMatch}</p>}
    </>
  );
}

function Binding({ command, changed }: { command: Command; changed: boolean }) {
  const defaults = contributed("commands");
  const [recording, setRecording] = useState(false);
  const [note, setNote] = useState("");
  function take(keys: string) {
    const losers = bind(defaults, command, keys);
    setNote(losers.map(({ title }) => text.taken(title)).join(" "));
    setRecording(false);
  }
  const hear = useEffectEvent((event: KeyboardEvent) => {
    const keys = chordOf(event);
    if (!keys || keys.endsWith("Tab")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (keys === "Escape") take(command.keys ?? "");
    else if (keys === "Backspace" || keys === "Delete") take("");
    else if (isReserved(keys)) setNote(text.reserved);
    else if (isTyping(keys) && !command.within) setNote(text.needsModifier);
    else take(keys);
  });
  useEffect(() => {
    if (!recording) return undefined;
    // Before the dialog hears of Escape.
    window.addEventListener("keydown", hear, true);
    return () => window.removeEventListener("keydown", hear, true);
  }, [recording]);
  return (
    <li>
      <span>
        {command.title}
        <span className={styles.note} aria-live="polite">
          {note || (recording && text.howToRecord)}
        </span>
      </span>
      {changed && (
        <IconButton
          icon={RotateCcw}
          label={text.reset(command.title)}
          onClick={() => take(defaults.find(({ id }) => id === command.id)?.keys ?? "")}
        />
      )}
      <Button
        variant={recording ? "primary" : "quiet"}
        onClick={({ currentTarget }) => {
          currentTarget.focus();
          setNote("");
          setRecording(true);
        }}
        onBlur={() => setRecording(false)}
      >
        <span className={styles.unseen}>{text.change(command.title)} </span>
        {recording ? text.press : command.keys ? <Keys keys={command.keys} /> : text.add}
      </Button>
    </li>
  );
}
