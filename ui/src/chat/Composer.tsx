import { ArrowUp, Square } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import * as z from "zod/mini";
import type { InWorkspace } from "../app/parts";
import { Button, IconButton } from "../components/Button";
import { Notice } from "../components/ErrorNotice";
import { PromptBox } from "../components/PromptBox";
import { reportFailure } from "../components/toasts";
import { compact } from "../language/format";
import { ModelError } from "../models/ModelError";
import { ModelPicker } from "../models/ModelPicker";
import { useKeys } from "../palette/shortcuts";
import type { ChatSummary } from "../protocol/generated";
import { call } from "../protocol/host";
import { useAction } from "../protocol/queries";
import { activeTab } from "../state/layout";
import { remembered } from "../state/remembered";
import styles from "./chat.module.css";
import { text } from "./messages";
import { tellAgent } from "./shown";

/** For each chat; for a chat that is not made yet, for its workspace. */
export const unsent = remembered("draft.message", z.string(), "");

export function Composer({ workspace, chat }: InWorkspace & { chat?: ChatSummary }) {
  const scope = chat?.title ? chat.id : workspace.id;
  const message = unsent.useValue(scope);
  const [firstModel, setFirstModel] = useState<string>();
  const keys = useKeys();
  const busy = chat !== undefined && chat.state.kind !== "resting";

  const send = useAction(async () => {
    await tellAgent(workspace.id, message, chat ? undefined : firstModel);
    // The text stays until the host has it, and so does whatever was typed meanwhile.
    const typed = unsent.get(scope);
    unsent.set(typed.startsWith(message) ? typed.slice(message.length) : typed, scope);
  });
  const ready = message.trim() !== "" && !send.isPending;
  const submit = () => (ready ? send.mutate() : undefined);

  const input = useRef<HTMLTextAreaElement>(null);
  const tab = activeTab.centre.useValue(workspace.id);
  useEffect(() => {
    // Arrow keys in the tab strip must keep the focus there.
    const inStrip = document.activeElement?.matches("[role=tab]:focus-visible");
    if (scope && tab === "chat" && !inStrip) input.current?.focus();
  }, [scope, tab]);

  function chooseModel(model: string) {
    if (chat) call("chat.configure", { chat: chat.id, settings: { model } }).catch(reportFailure);
    else setFirstModel(model);
  }

  return (
    <div className={styles.composer}>
      <Warnings workspace={workspace} />
      {send.error && <ModelError failure={send.error} onRetry={submit} />}
      <PromptBox
        label={text.message}
        placeholder={chat?.title ? text.followUp : text.firstMessage}
        rows={1}
        value={message}
        inputRef={input}
        onChange={(value) => {
          unsent.set(value, scope);
          if (send.error) send.reset();
        }}
        onSubmit={submit}
      >
        <ModelPicker value={chat ? chat.settings.model : firstModel} onChange={chooseModel} />
        {chat && chat.contextTokens > 0 && (
          <span className={styles.context}>{text.context(compact(chat.contextTokens))}</span>
        )}
        {busy && (
          <IconButton
            variant="plain"
            className={styles.stop}
            icon={Square}
            label={text.stop}
            keys={keys("chat.stop")}
            onClick={() => call("chat.stop", { chat: chat.id }).catch(reportFailure)}
          />
        )}
        <IconButton
          variant="primary"
          icon={ArrowUp}
          label={text.send}
          keys="Enter"
          disabled={!ready}
          busy={send.isPending}
          onClick={submit}
        />
      </PromptBox>
    </div>
  );
}

const warningsRead = remembered("warningsRead", z.boolean(), false);

/** What went wrong while the workspace was made. */
function Warnings({ workspace }: InWorkspace) {
  const read = warningsRead.useValue(workspace.id);
  if (read || workspace.warnings.length === 0) return null;
  return (
    <Notice tone="warning" message={text.incomplete} hint={workspace.warnings.join("\n")}>
      <Button onClick={() => warningsRead.set(true, workspace.id)}>{text.dismiss}</Button>
    </Notice>
  );
}
