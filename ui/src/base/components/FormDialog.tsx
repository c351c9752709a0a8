import type { FormEvent, ReactNode } from "react";
import { Button } from "./Button";
import { Dialog, DialogActions } from "./Dialog";
import { ErrorNotice } from "./ErrorNotice";
import styles from "./floating.module.css";
import { text } from "./messages";
import { useAction } from "./useAction";

/** A dialog that does one thing, and shows its progress and its failure. `act` closes it. */
export function FormDialog(props: {
  title: string;
  hint?: string;
  confirm: string;
  disabled?: boolean;
  /** Starts with the focus on `confirm`, for a dialog that has no field to type in. */
  focusConfirm?: boolean;
  act(): Promise<unknown>;
  onClose(): void;
  children?: ReactNode;
}) {
  const action = useAction(props.act);
  function submit(event: FormEvent) {
    event.preventDefault();
    if (!props.disabled && !action.isPending) action.mutate();
  }
  return (
    <Dialog title={props.title} onClose={props.onClose}>
      <form className={styles.form} onSubmit={submit}>
        {props.hint && <p>{props.hint}</p>}
        {props.children}
        {action.error && <ErrorNotice failure={action.error} />}
        <DialogActions>
          <Button onClick={props.onClose}>{text.cancel}</Button>
          <Button
            type="submit"
            variant="primary"
            autoFocus={props.focusConfirm}
            busy={action.isPending}
            disabled={props.disabled}
          >
            {props.confirm}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
