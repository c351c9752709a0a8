// The system's dialog would show this computer's folders, and not the host's.
import { ArrowUp, Folder, FolderGit2 } from "lucide-react";
import { type FormEvent, useState } from "react";
import { create } from "zustand";
import { Button, IconButton } from "../../../base/components/Button";
import { Dialog, DialogActions } from "../../../base/components/Dialog";
import { Input } from "../../../base/components/Field";
import { QueryView } from "../../../base/components/QueryView";
import { useHostQuery } from "../../../host/client/queries";
import { text } from "./messages";
import styles from "./remote.module.css";

interface Request {
  title: string;
  answer(path: string | null): void;
}

const useRequest = create<Request | null>(() => null);

export function pickFolder(title: string): Promise<string | null> {
  return new Promise((resolve) => {
    function answer(path: string | null) {
      useRequest.setState(null, true);
      resolve(path);
    }
    useRequest.setState({ title, answer }, true);
  });
}

export function FolderPicker() {
  const request = useRequest();
  return request && <Picker {...request} />;
}

function Picker({ title, answer }: Request) {
  const [path, setPath] = useState("~");
  const [typed, setTyped] = useState<string>();
  const query = useHostQuery("preferences", "folder.list", { path });
  const here = query.error || query.isPlaceholderData ? undefined : query.data;
  function go(to: string) {
    setPath(to);
    setTyped(undefined);
  }
  function submit(event: FormEvent) {
    event.preventDefault();
    if (typed !== undefined) go(typed.trim() || "~");
  }
  return (
    <Dialog title={title} onClose={() => answer(null)}>
      <form className={styles.beside} onSubmit={submit}>
        <IconButton
          variant="plain"
          icon={ArrowUp}
          label={text.up}
          disabled={here?.parent === null}
          onClick={() => go(here?.parent ?? "~")}
        />
        <Input
          aria-label={text.folderPath}
          value={typed ?? here?.path ?? path}
          onChange={(event) => setTyped(event.target.value)}
        />
        {typed !== undefined && <Button type="submit">{text.go}</Button>}
      </form>
      <section key={query.data?.path} className={styles.folders} aria-label={text.folders}>
        <QueryView query={query}>
          {({ folders, truncated }) => (
            <>
              {folders.map(({ name, path, repository }) => (
                <button key={name} type="button" onClick={() => go(path)}>
                  {repository ? <FolderGit2 aria-hidden /> : <Folder aria-hidden />}
                  <bdi className="truncate">{name}</bdi>
                  {repository && <small>{text.repository}</small>}
                </button>
              ))}
              {folders.length === 0 && <p>{text.noFolders}</p>}
              {truncated && <p>{text.moreFolders}</p>}
            </>
          )}
        </QueryView>
      </section>
      <DialogActions>
        <Button onClick={() => answer(null)}>{text.cancel}</Button>
        <Button
          variant="primary"
          disabled={!here}
          onClick={() => answer(typed?.trim() || (here?.path ?? null))}
        >
          {text.choose}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
