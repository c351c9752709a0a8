import clsx from "clsx";
import { Check, ChevronDown } from "lucide-react";
import { Select as Radix } from "radix-ui";
import controls from "./controls.module.css";
import type { Control } from "./Field";
import styles from "./floating.module.css";

interface Props<Value> extends Control {
  value: Value;
  options: { value: Value; label: string }[];
  onChange(value: Value): void;
}

export function Select<Value extends string>({
  value,
  options,
  onChange,
  ...control
}: Props<Value>) {
  function choose(chosen: string) {
    const option = options.find((each) => each.value === chosen);
    if (option) onChange(option.value);
  }
  return (
    <Radix.Root value={value} onValueChange={choose}>
      <Radix.Trigger {...control} className={clsx(controls.input, controls.select)}>
        <span className="truncate">
          <Radix.Value />
        </span>
        <ChevronDown aria-hidden />
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content className={styles.menu} position="popper" sideOffset={4}>
          <Radix.Viewport>
            {options.map((option) => (
              <Radix.Item key={option.value} value={option.value} className={styles.item}>
                <Radix.ItemText>{option.label}</Radix.ItemText>
                <Radix.ItemIndicator className={styles.trailing}>
                  <Check />
                </Radix.ItemIndicator>
              </Radix.Item>
            ))}
          </Radix.Viewport>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
