import { useState } from "react";
import { FormDialog } from "../../../base/components/FormDialog";
import { ShortList } from "../../../base/components/ShortList";
import type { RelPath } from "../../../host/generated";
import styles from "./history.module.css";
import { text } from "./messages";
import { type KeepQuestion, useKeepQuestion } from "./undo";

const close = () => useKeepQuestion.setState(null, true);

/** Lists the files that changed while a command ran, so that an undo can leave any of them. */
export function KeepDialog() {
  const question = useKeepQuestion();
  return question && <Question {...question} />;
}

function Question({ undo, keep, byCommands }: KeepQuestion) {
  const [kept, setKept] = useState(new Set(keep));
  function toggle(path: RelPath) {
    const next = new Set(kept);
    if (!next.delete(path)) next.add(path);
    setKept(next);
  }
  const ticked = byCommands.filter((path) => !kept.has(path)).length;
  return (
    <FormDialog
      title={text.keepTitle}
      hint={text.keepHint}
      confirm={text.undo}
      focusConfirm
      act={() => undo.perform([...kept]).then(close)}
      onClose={close}
    >
      <ShortList
        heading={text.ticked(ticked, byCommands.length)}
        rows={byCommands}
        keyOf={(path) => path}
        maxRows={8}
      >
        {(path) => (
          // A click leaves the focus where it is, so that Enter still confirms.
          <label className={styles.tick} onMouseDown={(event) => event.preventDefault()}>
            <input type="checkbox" checked={!kept.has(path)} onChange={() => toggle(path)} />
            <bdi className="truncate" title={path}>
              {path}
            </bdi>
            {kept.has(path) && (
              <span className={styles.stays} aria-hidden>
                {text.stays}
              </span>
            )}
          </label>
        )}
      </ShortList>
    </FormDialog>
  );
}
