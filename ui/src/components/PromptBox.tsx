import { type KeyboardEvent, type ReactNode, type RefObject, useLayoutEffect, useRef } from "react";
import styles from "./controls.module.css";

// WebKit ends a composition before the Enter that confirms it; only this code gives that Enter away.
const IME_KEY_CODE = 229;

/** A text box that grows, with its controls under it. Enter sends; Shift+Enter breaks the line. */
export function PromptBox(props: {
  label: string;
  placeholder: string;
  rows: number;
  value: string;
  inputRef?: RefObject<HTMLTextAreaElement | null>;
  onChange(value: string): void;
  onSubmit(): void;
  children: ReactNode;
}) {
  const ownRef = useRef<HTMLTextAreaElement>(null);
  const ref = props.inputRef ?? ownRef;
  useLayoutEffect(() => {
    const input = ref.current;
    input?.focus();
    input?.setSelectionRange(input.value.length, input.value.length);
  }, [ref]);
  function onKeyDown(event: KeyboardEvent) {
    const composing = event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE;
    if (event.key !== "Enter" || event.shiftKey || composing) return;
    event.preventDefault();
    props.onSubmit();
  }
  return (
    <div className={styles.prompt}>
      <div className={styles.growing} data-value={props.value}>
        <textarea
          ref={ref}
          aria-label={props.label}
          placeholder={props.placeholder}
          rows={props.rows}
          value={props.value}
          onChange={(event) => props.onChange(event.target.value)}
          onKeyDown={onKeyDown}
        />
      </div>
      <div className={styles.promptControls}>{props.children}</div>
    </div>
  );
}
