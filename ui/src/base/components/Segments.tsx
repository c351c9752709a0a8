import { ToggleGroup } from "radix-ui";
import styles from "./segments.module.css";

/** A choice among a few, all shown. */
export function Segments<Value extends string>(props: {
  label: string;
  value: Value;
  options: { value: Value; label: string }[];
  onChange(value: NoInfer<Value>): void;
}) {
  return (
    <ToggleGroup.Root
      type="single"
      className={styles.segments}
      aria-label={props.label}
      value={props.value}
    >
      {props.options.map(({ value, label }) => (
        <ToggleGroup.Item key={value} value={value} onClick={() => props.onChange(value)}>
          {label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
