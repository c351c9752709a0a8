import { useMemo } from "react";
import { QueryView } from "../../../base/components/QueryView";
import { Scrollable } from "../../../base/components/Scrollable";
import { urlOf } from "../../../extension/views/chat/images";
import { DiffRows } from "../../../extension/views/diff/DiffRows";
import { rowsOf } from "../../../extension/views/diff/rows";
import { useHostQuery } from "../../../host/client/queries";
import type { ChatId, EditDiff } from "../../../host/generated";
import { text } from "./messages";
import type { CallStep, ToolResult } from "./rows";
import styles from "./steps.module.css";

const MAX_ROWS = 400;

export function StepResult({
  chat,
  step,
  result,
}: {
  chat: ChatId;
  step: CallStep;
  result: ToolResult;
}) {
  const query = useHostQuery("fixed", "chat.result", { chat, seq: result.seq });
  return (
    <Scrollable className={styles.result}>
      <QueryView query={query}>
        {({ text: output, images, edits }) => (
          <>
            {step.tool === "shell" && <pre className={styles.command}>{step.summary}</pre>}
            {edits.length === 0 && <pre>{output.trimEnd() || text.noOutput}</pre>}
            {edits.map((edit) => (
              <Edit key={edit.path} edit={edit} named={edits.length > 1} />
            ))}
            {images.map((image) => (
              <img key={image.base64} src={urlOf(image)} alt={step.summary} />
            ))}
          </>
        )}
      </QueryView>
    </Scrollable>
  );
}

function Edit({ edit, named }: { edit: EditDiff; named: boolean }) {
  const rows = useMemo(
    () => rowsOf(edit.hunks).filter((row) => row.key > 0 || row.kind !== "gap"),
    [edit],
  );
  return (
    <>
      {named && <pre className={styles.command}>{edit.path}</pre>}
      <DiffRows rows={rows.length > MAX_ROWS ? rows.slice(0, MAX_ROWS) : rows} />
      {rows.length > MAX_ROWS && (
        <p className={styles.more}>{text.moreLines(rows.length - MAX_ROWS)}</p>
      )}
    </>
  );
}
