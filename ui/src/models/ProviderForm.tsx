import { type FormEvent, useState } from "react";
import { Button } from "../components/Button";
import { ErrorNotice, Notice } from "../components/ErrorNotice";
import { Field, Input } from "../components/Field";
import { Select } from "../components/Select";
import { toast } from "../components/toasts";
import type { ProbeProvider } from "../protocol/generated";
import { call } from "../protocol/host";
import { refresh, useAction } from "../protocol/queries";
import { text } from "./messages";
import styles from "./models.module.css";
import { nameForServer } from "./nameForServer";

const blank = { baseUrl: "", key: "", apiKeyEnv: "" };

/** Asks a server for its models, then saves it with the one that the person picks. */
export function ProviderForm() {
  const [form, setForm] = useState(blank);
  const server: ProbeProvider = {
    api: "openai-chat",
    baseUrl: form.baseUrl.trim(),
    key: form.key.trim() || undefined,
    apiKeyEnv: form.apiKeyEnv.trim() || undefined,
  };
  const probe = useAction(() => call("provider.probe", server));
  const bind = (name: keyof typeof blank) => ({
    value: form[name],
    onChange(event: { target: HTMLInputElement }) {
      setForm({ ...form, [name]: event.target.value });
      probe.reset();
    },
  });
  function submit(event: FormEvent) {
    event.preventDefault();
    probe.mutate();
  }
  function clear() {
    setForm(blank);
    probe.reset();
  }
  return (
    <div className={styles.form}>
      <form className={styles.form} onSubmit={submit}>
        <Field label={text.address} hint={text.addressHint}>
          {(control) => (
            <Input {...control} {...bind("baseUrl")} placeholder="http://127.0.0.1:8080/v1" />
          )}
        </Field>
        <div className={styles.pair}>
          <Field label={text.key} hint={text.keyHint}>
            {(control) => (
              <Input {...control} {...bind("key")} type="password" placeholder={text.optional} />
            )}
          </Field>
          <Field label={text.variable} hint={text.variableHint}>
            {(control) => <Input {...control} {...bind("apiKeyEnv")} placeholder={text.optional} />}
          </Field>
        </div>
        {probe.error && <ErrorNotice failure={probe.error} />}
        {!probe.data && (
          <Button type="submit" variant="primary" busy={probe.isPending} disabled={!server.baseUrl}>
            {text.connect}
          </Button>
        )}
      </form>
      {probe.data && <Choose server={server} models={probe.data.models} onSaved={clear} />}
    </div>
  );
}

function Choose(props: { server: ProbeProvider; models: string[]; onSaved(): void }) {
  const [model, setModel] = useState(props.models[0] ?? "");
  const [name, setName] = useState(nameForServer(props.server.baseUrl));
  const save = useAction(async () => {
    await call("provider.save", { ...props.server, id: name.trim(), defaultModel: model.trim() });
    refresh("models");
    toast({ message: text.connected(model) });
    props.onSaved();
  });
  const options = props.models.map((value) => ({ value, label: value }));
  return (
    <>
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
                value={model}
                onChange={(event) => setModel(event.target.value)}
              />
            )
          }
        </Field>
        <Field label={text.name} hint={text.nameHint}>
          {(control) => (
            <Input {...control} value={name} onChange={(event) => setName(event.target.value)} />
          )}
        </Field>
      </div>
      {save.error && <ErrorNotice failure={save.error} />}
      <Button
        variant="primary"
        busy={save.isPending}
        disabled={!model.trim() || !name.trim()}
        onClick={() => save.mutate()}
      >
        {text.use}
      </Button>
    </>
  );
}
