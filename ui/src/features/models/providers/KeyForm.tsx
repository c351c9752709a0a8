import { type FormEvent, type ReactNode, useState } from "react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice, Notice } from "../../../base/components/ErrorNotice";
import { Field, Input } from "../../../base/components/Field";
import styles from "../../../base/components/settingsRows.module.css";
import { useAction } from "../../../base/components/useAction";
import { describeFailure } from "../../../base/feedback/describeFailure";
import type { Failure } from "../../../base/feedback/failure";
import { toast } from "../../../base/feedback/toasts";
import { call } from "../../../host/client/calls";
import type { ProviderStatus } from "../../../host/generated";
import { text } from "./messages";

/** Stores a provider's key or, with no keychain, says where else it can go. */
export function KeyForm(props: {
  provider: ProviderStatus;
  keychainProblem: Failure | null;
  autoFocus?: boolean;
  onSaved?(): void;
  /** Further buttons. */
  children?: ReactNode;
}) {
  const { id, name, keyVariable } = props.provider;
  const [key, setKey] = useState("");
  const save = useAction(async () => {
    const { keySource } = await call("provider.setKey", { provider: id, key });
    const detail = keySource?.kind === "environment" ? text.outranked(keySource.variable) : null;
    toast({ message: text.keySaved(name), detail });
    setKey("");
    props.onSaved?.();
  });
  function submit(event: FormEvent) {
    event.preventDefault();
    save.mutate();
  }
  if (props.keychainProblem) {
    const hint = keyVariable ? text.setVariable(keyVariable) : text.nameVariable;
    return (
      <Notice tone="warning" message={describeFailure(props.keychainProblem).message} hint={hint}>
        {props.children}
      </Notice>
    );
  }
  return (
    <form className={styles.form} onSubmit={submit}>
      <Field label={text.keyFor(name)} hint={text.keyKept(keyVariable)}>
        {(control) => (
          <div className={styles.inline}>
            <Input
              {...control}
              type="password"
              autoFocus={props.autoFocus}
              value={key}
              onChange={(event) => setKey(event.target.value)}
            />
            <Button
              large
              type="submit"
              variant="primary"
              busy={save.isPending}
              disabled={key.trim() === ""}
            >
              {text.saveKey}
            </Button>
            {props.children}
          </div>
        )}
      </Field>
      {save.error && <ErrorNotice failure={save.error} />}
    </form>
  );
}
