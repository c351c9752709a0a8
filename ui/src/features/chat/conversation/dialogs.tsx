import { type ReactNode, useState } from "react";
import { create } from "zustand";
import { Button } from "../../../base/components/Button";
import { Dialog, DialogActions } from "../../../base/components/Dialog";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { Field, Input } from "../../../base/components/Field";
import { useAction } from "../../../base/components/useAction";
import { call } from "../../../host/client/calls";
import type { ChatId, ChatSummary } from "../../../host/generated";
import { discardDrafts } from "../../../model/drafts";
import { useRunningJobs } from "../jobs/useJobs";
import { ChatSearch } from "./ChatSearch";
import styles from "./dialogs.module.css";
import { text } from "./messages";
import { RequestDialog } from "./RequestDialog";

const useOpen = create<{ dialog: ReactNode }>(() => ({ dialog: null }));

const open = (dialog: ReactNode) => useOpen.setState({ dialog });
const close = () => open(null);

export const ChatDialogs = () => useOpen().dialog;

export const searchChats = () => open(<ChatSearch onClose={close} />);
export const askToRename = (chat: ChatSummary) => open(<Rename chat={chat} />);
export const askToDelete = (chat: ChatSummary) => open(<Delete chat={chat} />);
export const viewRequest = (chat: ChatId, seq?: number) =>
  open(<RequestDialog chat={chat} seq={seq} onClose={close} />);

function Rename({ chat }: { chat: ChatSummary }) {
  const [title, setTitle] = useState(chat.title);
  const rename = useAction(() => call("chat.rename", { chat: chat.id, title }).then(close));
  return (
    <Dialog title={text.renameTitle} onClose={close}>
      <form
        className={styles.form}
        onSubmit={(event) => {
          event.preventDefault();
          rename.mutate();
        }}
      >
        <Field label={text.title}>
          {(control) => (
            <Input {...control} value={title} onChange={(event) => setTitle(event.target.value)} />
          )}
        </Field>
        {rename.error && <ErrorNotice failure={rename.error} />}
        <DialogActions>
          <Button onClick={close}>{text.cancel}</Button>
          <Button type="submit" variant="primary" busy={rename.isPending}>
            {text.rename}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}

function Delete({ chat }: { chat: ChatSummary }) {
  const jobs = useRunningJobs(chat.workspace).filter((job) => job.chat === chat.id);
  const remove = useAction(async () => {
    await call("chat.delete", { chat: chat.id });
    discardDrafts(chat.id);
    close();
  });
  return (
    <Dialog title={text.deleteTitle(chat.title)} onClose={close}>
      <ul className={styles.losses}>
        <li>{text.losesLog}</li>
        {chat.state.kind !== "resting" && <li>{text.losesTurn}</li>}
        {jobs.map((job) => (
          <li key={job.id}>
            {text.losesJob} <code>{job.command}</code>
          </li>
        ))}
        <li>{text.keepsFiles}</li>
      </ul>
      {remove.error && <ErrorNotice failure={remove.error} />}
      <DialogActions>
        <Button onClick={close}>{text.cancel}</Button>
        <Button className={styles.danger} busy={remove.isPending} onClick={() => remove.mutate()}>
          {text.deleteChat}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
