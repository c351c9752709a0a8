import { History } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../../../base/components/Button";
import { FormDialog } from "../../../base/components/FormDialog";
import { perform, toast } from "../../../base/feedback/toasts";
import { call } from "../../../host/client/calls";
import { filesOf, refresh } from "../../../host/client/queries";
import type { ChatId, Forked, Replayed, WorkspaceId } from "../../../host/generated";
import { addChat, showChat } from "../../../model/chats";
import { draftOf, restoreDraft } from "../../../model/drafts";
import { useOverview } from "../../../model/overview";
import styles from "./history.module.css";
import { text } from "./messages";
import { reportReplay } from "./steps";
import { startUndo, type Undo } from "./undo";

const SCOPES = ["both", "files", "chat"] as const;
type Scope = (typeof SCOPES)[number];

interface Message {
  chat: ChatId;
  seq: number;
}

function goBack({ chat, seq }: Message, scope: Scope): Promise<void> {
  const workspace = useOverview.getState().chats[chat]?.workspace ?? "";
  const undo: Undo = {
    workspace,
    since: { chat, seq },
    async perform(keep) {
      const request = { chat, seq, files: scope !== "chat", fork: scope !== "files", keep };
      const { files, forked } = await call("history.goBack", request);
      if (forked) showFork(workspace, chat, forked, files);
      else reportReplay("undo", workspace, files, { undo, keep });
    },
  };
  return scope === "chat" ? undo.perform([]) : startUndo(undo);
}

/** Goes on in the copy of a chat, and offers the way back to the original. */
function showFork(workspace: WorkspaceId, chat: ChatId, forked: Forked, files: Replayed): void {
  restoreDraft(forked.chat.id, draftOf(chat));
  if (forked.unsent) restoreDraft(forked.chat.id, forked.unsent);
  showChat(workspace, addChat(forked.chat));
  refresh(filesOf(workspace));
  async function redo() {
    if (files.kind === "applied") {
      const outcome = await call("history.redo", { workspace, steps: files.steps });
      reportReplay("redo", workspace, outcome);
      if (outcome.kind === "conflicts") return;
    }
    showChat(workspace, chat);
  }
  toast({
    about: "history",
    message: text.wentBack,
    detail: files.kind === "applied" && files.left.length > 0 ? text.left(files.left) : null,
    action: { label: text.redo, run: () => perform(redo) },
  });
}

/** The "Go back to here" button on one of the person's messages. */
export function GoBack(message: Message) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <IconButton icon={History} label={text.goBack} onClick={() => setOpen(true)} />
      {isOpen && <GoBackDialog message={message} onClose={() => setOpen(false)} />}
    </>
  );
}

function GoBackDialog({ message, onClose }: { message: Message; onClose(): void }) {
  const [scope, setScope] = useState<Scope>("both");
  return (
    <FormDialog
      title={text.goBackTitle}
      hint={text.goBackHint}
      confirm={text.confirm}
      act={() => goBack(message, scope).then(onClose)}
      onClose={onClose}
    >
      <div className={styles.scopes}>
        {SCOPES.map((each) => (
          <label key={each}>
            <input
              type="radio"
              name="scope"
              checked={each === scope}
              onChange={() => setScope(each)}
            />
            <strong>{text.scopes[each].label}</strong>
            <span>{text.scopes[each].hint}</span>
          </label>
        ))}
      </div>
    </FormDialog>
  );
}
