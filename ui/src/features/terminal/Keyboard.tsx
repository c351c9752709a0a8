// A textarea at the cursor. It is unseen but for what an input method is composing.
import { type KeyboardEvent, type RefObject, useRef, useState } from "react";
import { isMac } from "../../base/platform/where";
import type { TerminalId } from "../../host/generated";
import { give, heldIn } from "./input";
import { ownerOf } from "./keys";
import { text } from "./messages";
import { placeOf } from "./Rows";
import styles from "./screen.module.css";
import type { Screen } from "./useScreen";

export function Keyboard(props: {
  terminal: TerminalId;
  screen?: Screen;
  field: RefObject<HTMLTextAreaElement | null>;
  /** For the system's own Copy. */
  selection: string;
}) {
  const { terminal, screen, selection } = props;
  const composing = useRef(false);
  const [composed, setComposed] = useState("");

  function onKeyDown(event: KeyboardEvent) {
    const native = event.nativeEvent;
    const inMethod = native.isComposing || native.keyCode === 229;
    const owner = inMethod ? "field" : ownerOf(native, isMac);
    if (owner === "app") return;
    event.stopPropagation();
    if (owner === "field") return;
    event.preventDefault();
    give(terminal, { kind: "key", key: owner.program, held: heldIn(event) });
  }
  function flush(field: HTMLTextAreaElement) {
    if (composing.current) return;
    if (field.value) give(terminal, { kind: "text", text: field.value });
    field.value = "";
  }
  const { row = 0, col = 0 } = screen?.cursor ?? {};
  const place = placeOf({ row: Math.min(row, (screen?.rows ?? 1) - 1), col, cells: 1 });
  return (
    <>
      <textarea
        ref={props.field}
        data-repeatable
        className={styles.field}
        style={place}
        aria-label={text.input}
        aria-description={text.inputHint}
        autoCapitalize="off"
        autoComplete="off"
        autoCorrect="off"
        spellCheck={false}
        wrap="off"
        onKeyDown={onKeyDown}
        onInput={(event) => flush(event.currentTarget)}
        onCompositionStart={() => {
          composing.current = true;
        }}
        onCompositionUpdate={(event) => setComposed(event.data)}
        onCompositionEnd={(event) => {
          composing.current = false;
          setComposed("");
          flush(event.currentTarget);
        }}
        onPaste={(event) => {
          event.preventDefault();
          event.currentTarget.value = "";
          const pasted = event.clipboardData.getData("text/plain");
          if (pasted) give(terminal, { kind: "paste", text: pasted });
        }}
        onCopy={(event) => {
          event.preventDefault();
          if (selection) event.clipboardData.setData("text/plain", selection);
        }}
        onFocus={() => give(terminal, { kind: "focus", focused: true })}
        onBlur={() => give(terminal, { kind: "focus", focused: false })}
      />
      {composed && (
        <div className={styles.composed} style={{ ...place, width: undefined }}>
          {composed}
        </div>
      )}
    </>
  );
}
