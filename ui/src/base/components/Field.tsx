import clsx from "clsx";
import { type ComponentProps, type ReactNode, useId } from "react";
import styles from "./controls.module.css";

export interface Control {
  id?: string;
  "aria-describedby"?: string;
}

/** Labels a control, which takes the props that `children` is given. */
export function Field(props: {
  label: string;
  hint?: string;
  children: (control: Control) => ReactNode;
}) {
  const id = useId();
  const hintId = props.hint ? `${id}hint` : undefined;
  return (
    <div className={styles.field}>
      <label htmlFor={id}>{props.label}</label>
      {props.children({ id, "aria-describedby": hintId })}
      {props.hint && <p id={hintId}>{props.hint}</p>}
    </div>
  );
}

export function Input(input: ComponentProps<"input">) {
  return (
    <input
      spellCheck={false}
      autoComplete="off"
      autoCapitalize="off"
      {...input}
      className={clsx(styles.input, input.className)}
    />
  );
}

export function Checkbox({ label, ...input }: ComponentProps<"input"> & { label: string }) {
  return (
    <label className={styles.tick}>
      <input type="checkbox" className="checkbox" {...input} />
      {label}
    </label>
  );
}

export function TextArea(area: ComponentProps<"textarea">) {
  return <textarea {...area} className={clsx(styles.input, styles.area, area.className)} />;
}

/** Makes the props that tie an input to one of a form's texts. */
export const binder =
  <Name extends string>(form: Record<Name, string>, set: (next: Record<Name, string>) => void) =>
  (name: Name) => ({
    value: form[name],
    onChange: ({ target }: { target: { value: string } }) => set({ ...form, [name]: target.value }),
  });
