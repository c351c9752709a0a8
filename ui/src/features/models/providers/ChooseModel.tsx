import { type FormEvent, useState } from "react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice, Notice } from "../../../base/components/ErrorNotice";
import { Field, Input } from "../../../base/components/Field";
import { Select } from "../../../base/components/Select";
import styles from "../../../base/components/settingsRows.module.css";
import { useAction } from "../../../base/components/useAction";
import { toast } from "../../../base/feedback/toasts";
import { call } from "../../../host/client/calls";
import type { ProbeProvider, ProviderStatus } from "../../../host/generated";
import { useModels } from "../../../model/models";
import { text } from "./messages";
import { freeName } from "./nameForServer";

/** Saves a server that has answered, with one of its models as the default if the person wants. */
export function ChooseModel(props: {
  server: ProbeProvider;
  name: string;
  models: string[];
  providers: ProviderStatus[];
  autoFocus?: boolean;
  onSaved(): void;
}) {
  const { server, providers } = props;
  const [model, setModel] = useState(props.models[0] ?? "");
  const [name, setName] = useState(freeName(props.name, server.baseUrl, providers));
  const present = useModels().data?.default;
  const id = name.trim();
  const save = useAction(async (defaultModel: string | undefined) => {
    // A default that is not written down would pass to the new provider.
    if (present && !defaultModel) await call("model.setDefault", { model: present });
    await call("provider.save", { ...server, id, defaultModel });
    toast({ message: text.connected(id), detail: defaultModel && text.newChatsUse(defaultModel) });
    props.onSaved();
  });
  const options = props.models.map((value) => ({ value, label: value }));
  const replaces = providers.some((each) => each.id === id && (each.configured || each.keySource));
  function submit(event: FormEvent) {
    event.preventDefault();
    save.mutate(model.trim());
  }
  return (
    <form className={styles.form} onSubmit={submit}>
      {options.length === 0 && (
        <Notice tone="warning" message={text.noneListed} hint={text.noneListedHint} />
      )}
      <div className={styles.pair}>
        <Field label={text.model}>
          {(control) =>
            options.length > 0 ? (
              <Select {...control} value={model} options={options} onChange={setModel} />
            ) : (
              <Input
                {...control}
                autoFocus={props.autoFocus}
                value={model}
                onChange={(event) => setModel(event.target.value)}
              />
            )
          }
        </Field>
        <Field label={text.name} hint={replaces ? text.replaces : undefined}>
          {(control) => (
            <Input {...control} value={name} onChange={(event) => setName(event.target.value)} />
          )}
        </Field>
      </div>
      {save.error && <ErrorNotice failure={save.error} />}
      <div className={styles.actions}>
        {present && (
          <Button disabled={!id || save.isPending} onClick={() => save.mutate(undefined)}>
            {text.addOnly}
          </Button>
        )}
        <Button
          type="submit"
          variant="primary"
          autoFocus={props.autoFocus}
          busy={save.isPending}
          disabled={!model.trim() || !id}
        >
          {text.use}
        </Button>
      </div>
    </form>
  );
}
