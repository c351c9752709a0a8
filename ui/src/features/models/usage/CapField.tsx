import { Check } from "lucide-react";
import { type FormEvent, useState } from "react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { Field } from "../../../base/components/Field";
import { useAction } from "../../../base/components/useAction";
import { parseAmount } from "../../../base/money/amounts";
import { DollarInput } from "../../../base/money/DollarInput";
import type { CapScope } from "../../../host/generated";
import { text } from "./messages";
import { setCap } from "./queries";
import styles from "./usage.module.css";

/** A field for a spending cap. Emptying it removes the cap. */
export function CapField(props: {
  label: string;
  scope: CapScope;
  cap: number | null;
  placeholder?: string;
}) {
  const [typed, setTyped] = useState<string>();
  const [refused, setRefused] = useState(false);
  const save = useAction((amount: number | null) => setCap(props.scope, amount));
  function submit(event: FormEvent) {
    event.preventDefault();
    if (typed === undefined) return;
    const amount = typed.trim() === "" ? null : parseAmount(typed);
    if (amount === undefined) setRefused(true);
    else save.mutate(amount);
  }
  return (
    <form className={styles.stack} onSubmit={submit}>
      <Field label={props.label} hint={refused ? text.notAnAmount : undefined}>
        {(control) => (
          <div className={styles.inline}>
            <DollarInput
              {...control}
              aria-invalid={refused}
              placeholder={props.placeholder ?? text.noCap}
              value={typed ?? props.cap ?? ""}
              onChange={(event) => {
                setTyped(event.target.value);
                setRefused(false);
                save.reset();
              }}
            />
            <Button
              large
              type="submit"
              icon={save.isSuccess ? Check : undefined}
              disabled={typed === undefined}
            >
              {save.isSuccess ? text.saved : text.save}
            </Button>
          </div>
        )}
      </Field>
      {save.error && <ErrorNotice failure={save.error} />}
    </form>
  );
}
