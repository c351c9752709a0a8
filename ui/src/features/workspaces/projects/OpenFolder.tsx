import { FolderOpen } from "lucide-react";
import type { FormEvent } from "react";
import { Button } from "../../../base/components/Button";
import { Dialog } from "../../../base/components/Dialog";
import { ErrorNotice, Notice } from "../../../base/components/ErrorNotice";
import { Input } from "../../../base/components/Field";
import { describeFailure } from "../../../base/feedback/describeFailure";
import { reportFailure } from "../../../base/feedback/toasts";
import { features } from "../../../extension/api";
import type { Place } from "../../../model/place";
import { text } from "./messages";
import { closeFolderDialog, initFolder, openFolder, useOpening } from "./opening";
import styles from "./projects.module.css";

async function choose(): Promise<void> {
  const path = await features.chooseFolder(text.openFolder);
  if (path !== null) await openFolder(path);
}

export function OpenFolder() {
  const { path, busy, failure } = useOpening();
  function submit(event: FormEvent) {
    event.preventDefault();
    void openFolder(path.trim());
  }
  return (
    <div className={styles.open}>
      <Button
        variant="primary"
        large
        icon={FolderOpen}
        disabled={busy}
        onClick={() => choose().catch(reportFailure)}
      >
        {text.choose}
      </Button>
      <form onSubmit={submit}>
        <Input
          aria-label={text.path}
          placeholder={text.pathPlaceholder}
          value={path}
          onChange={(event) => useOpening.setState({ path: event.target.value, failure: null })}
        />
        <Button type="submit" large busy={busy} disabled={!path.trim()}>
          {text.open}
        </Button>
      </form>
      {failure?.code === "notARepository" ? (
        <Notice tone="warning" message={describeFailure(failure).message} hint={text.initHint}>
          <Button onClick={() => initFolder(path)}>{text.init}</Button>
        </Notice>
      ) : (
        failure && <ErrorNotice failure={failure} onRetry={() => openFolder(path)} />
      )}
    </div>
  );
}

/** The dialog that opens a folder. With no project, the welcome screen has the form instead. */
export function OpenFolderDialog({ project }: Place) {
  const isOpen = useOpening((opening) => opening.isOpen);
  return (
    isOpen &&
    project && (
      <Dialog title={text.openFolder} onClose={closeFolderDialog}>
        <OpenFolder />
      </Dialog>
    )
  );
}
