import { FolderOpen, ShieldCheck, X } from "lucide-react";
import { type FormEvent, useState } from "react";
import { Button, IconButton } from "../../../base/components/Button";
import { ErrorNotice, Notice } from "../../../base/components/ErrorNotice";
import { Field, Input } from "../../../base/components/Field";
import { MarkView } from "../../../base/components/Mark";
import { QueryView } from "../../../base/components/QueryView";
import { Segments } from "../../../base/components/Segments";
import { useAction } from "../../../base/components/useAction";
import { reportFailure } from "../../../base/feedback/toasts";
import { features } from "../../../extension/api";
import { call } from "../../../host/client/calls";
import { refresh } from "../../../host/client/queries";
import type { ConfigureSandbox, Project, Workspace } from "../../../host/generated";
import { projectFolder, useOverview } from "../../../model/overview";
import { usePlace } from "../../../model/place";
import { text } from "./messages";
import styles from "./sandbox.module.css";
import { useSandbox } from "./status";

export function SandboxPage() {
  const { project, workspace } = usePlace();
  const folder = useOverview((overview) => project && projectFolder(overview, project.id));
  const within = workspace?.state === "present" ? workspace : folder;
  if (!project || !within) return <p>{text.noProject}</p>;
  return <Settings key={within.id} project={project} workspace={within} />;
}

async function configure(project: Project, change: ConfigureSandbox) {
  await call("sandbox.configure", { project: project.id, ...change });
  refresh("permissions");
}

function Settings({ project, workspace }: { project: Project; workspace: Workspace }) {
  const change = (change: ConfigureSandbox) => configure(project, change).catch(reportFailure);
  const place = workspace.kind === "default" ? text.projectFolder : workspace.name;
  return (
    <QueryView query={useSandbox(workspace.id)}>
      {({ standing: status, settings }) => (
        <>
          {status.kind === "sandboxed" ? (
            <MarkView
              icon={ShieldCheck}
              tone="good"
              word={text.sandboxedIn(place, status.mechanism)}
            />
          ) : (
            <Notice tone="warning" message={text.notSandboxedIn(place)} hint={status.why} />
          )}
          <p className={styles.about}>{text.about(project.name)}</p>
          <Choice
            {...text.enabled}
            value={settings.enabled}
            onChange={(enabled) => change({ enabled })}
          />
          <Choice
            {...text.network}
            value={settings.network}
            onChange={(network) => change({ network })}
          />
          <Choice
            {...text.unsandboxed}
            value={!settings.allowUnsandboxed}
            onChange={(asks) => change({ allowUnsandboxed: !asks })}
          />
          <Folders project={project} folders={settings.folders} />
        </>
      )}
    </QueryView>
  );
}

function Choice(props: {
  label: string;
  hint: string;
  yes: string;
  no: string;
  value: boolean;
  onChange(value: boolean): void;
}) {
  return (
    <div className={styles.choice}>
      <div>
        <p>{props.label}</p>
        <p>{props.hint}</p>
      </div>
      <Segments
        label={props.label}
        value={props.value ? "yes" : "no"}
        options={[
          { value: "yes", label: props.yes },
          { value: "no", label: props.no },
        ]}
        onChange={(choice) => props.onChange(choice === "yes")}
      />
    </div>
  );
}

function Folders({ project, folders }: { project: Project; folders: string[] }) {
  const [typed, setTyped] = useState("");
  const add = useAction(async (folder: string | null) => {
    if (folder === null) return;
    await configure(project, { add: folder });
    setTyped("");
  });
  function submit(event: FormEvent) {
    event.preventDefault();
    if (typed.trim()) add.mutate(typed.trim());
  }
  return (
    <div className={styles.folders}>
      <Field label={text.folders} hint={text.foldersHint}>
        {(control) => (
          <form onSubmit={submit}>
            <Input
              {...control}
              placeholder={text.folderExample}
              value={typed}
              onChange={(event) => {
                setTyped(event.target.value);
                add.reset();
              }}
            />
            <Button type="submit" busy={add.isPending} disabled={!typed.trim()}>
              {text.add}
            </Button>
            <IconButton
              variant="plain"
              icon={FolderOpen}
              label={text.choose}
              onClick={() => features.chooseFolder(text.choose).then(add.mutate, reportFailure)}
            />
          </form>
        )}
      </Field>
      {add.error && <ErrorNotice failure={add.error} />}
      {folders.length > 0 && (
        <ul className="boxed" aria-label={text.added}>
          {folders.map((folder) => (
            <li key={folder}>
              <code>{folder}</code>
              <IconButton
                icon={X}
                label={text.remove(folder)}
                onClick={() => configure(project, { remove: folder }).catch(reportFailure)}
              />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
