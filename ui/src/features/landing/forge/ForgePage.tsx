import { CircleCheck } from "lucide-react";
import { type FormEvent, useState } from "react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { Field, Input } from "../../../base/components/Field";
import { MarkView } from "../../../base/components/Mark";
import { QueryView } from "../../../base/components/QueryView";
import { Segments } from "../../../base/components/Segments";
import styles from "../../../base/components/settingsRows.module.css";
import { useAction } from "../../../base/components/useAction";
import { call } from "../../../host/client/calls";
import { queries, useHostQuery } from "../../../host/client/queries";
import type { ForgeStatus } from "../../../host/generated";
import { usePlace } from "../../../model/place";
import { text } from "./messages";

const KINDS = ["github", "gitlab", "gitea"] as const;

export function ForgePage() {
  const project = usePlace().project?.id;
  const query = useHostQuery("forge", "forge.status", { project }, Boolean(project));
  if (!project) return <p>{text.noProject}</p>;
  return (
    <QueryView query={query}>
      {(status) =>
        status ? <ForgeForm key={status.host} status={status} /> : <p>{text.noForge}</p>
      }
    </QueryView>
  );
}

function sourceOf({ tokenSource }: ForgeStatus): string {
  switch (tokenSource?.kind) {
    case "keychain":
      return text.inKeychain;
    case "environment":
      return text.from(tokenSource.variable);
    case "program":
      return text.from(tokenSource.name);
    case undefined:
      return text.tokenHint;
  }
}

/** What has not been edited shows as it is saved now. */
function ForgeForm({ status }: { status: ForgeStatus }) {
  const { host, account, problem } = status;
  const [edits, setEdits] = useState<{
    kind?: (typeof KINDS)[number];
    apiUrl?: string;
    token?: string;
  }>({});
  const kind = edits.kind ?? status.kind ?? "gitea";
  const apiUrl = edits.apiUrl ?? (kind === status.kind ? status.apiUrl : null) ?? "";
  const save = useAction(async (removes: boolean) => {
    const token = edits.token?.trim() || undefined;
    if (removes) await call("forge.removeToken", { host });
    else await call("forge.configure", { host, kind, apiUrl: apiUrl.trim() || undefined, token });
    await queries.invalidateQueries({ queryKey: ["forge"] });
    setEdits({});
  });
  function submit(event: FormEvent) {
    event.preventDefault();
    if (!save.isPending) save.mutate(false);
  }
  const failure = save.error ?? (status.tokenSource && problem);
  return (
    <form className={styles.form} onSubmit={submit}>
      <p>{text.about(status.repository)}</p>
      {account && (
        <p role="status">
          <MarkView icon={CircleCheck} tone="good" word={text.signedIn(account)} />
        </p>
      )}
      <div>
        <Segments
          label={text.kind}
          value={kind}
          options={KINDS.map((value) => ({ value, label: text.kinds[value] }))}
          onChange={(chosen) => setEdits({ token: edits.token, kind: chosen })}
        />
      </div>
      <Field label={text.apiUrl} hint={text.apiUrlHint}>
        {(control) => (
          <Input
            {...control}
            value={apiUrl}
            onChange={({ target }) => setEdits({ ...edits, apiUrl: target.value })}
          />
        )}
      </Field>
      <Field label={text.token} hint={`${sourceOf(status)} ${text.scopes[kind]}`}>
        {(control) => (
          <Input
            {...control}
            type="password"
            value={edits.token ?? ""}
            onChange={({ target }) => setEdits({ ...edits, token: target.value })}
          />
        )}
      </Field>
      {failure && <ErrorNotice failure={failure} />}
      <div className={styles.actions}>
        {status.tokenSource?.kind === "keychain" && (
          <Button disabled={save.isPending} onClick={() => save.mutate(true)}>
            {text.removeToken}
          </Button>
        )}
        <Button type="submit" variant="primary" busy={save.isPending}>
          {text.save}
        </Button>
      </div>
    </form>
  );
}
