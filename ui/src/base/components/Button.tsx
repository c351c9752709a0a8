import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import styles from "./controls.module.css";
import { Spinner } from "./Spinner";
import { Tooltip } from "./Tooltip";

interface Props extends ComponentProps<"button"> {
  variant?: "primary" | "plain" | "quiet";
  large?: boolean;
  icon?: LucideIcon;
  /** Shows progress, and takes no click meanwhile. */
  busy?: boolean;
}

export function Button({ variant = "plain", large, icon: Icon, busy, ...button }: Props) {
  return (
    <button
      type="button"
      {...button}
      className={clsx(styles.button, styles[variant], large && styles.large, button.className)}
      disabled={button.disabled || busy}
      aria-busy={busy}
    >
      {busy ? <Spinner /> : Icon && <Icon aria-hidden />}
      {button.children}
    </button>
  );
}

export function IconButton({
  label,
  keys,
  ...button
}: Props & { icon: LucideIcon; label: string; keys?: string }) {
  return (
    <Tooltip label={label} keys={keys}>
      <Button
        variant="quiet"
        aria-label={label}
        {...button}
        className={clsx(styles.square, button.className)}
      />
    </Tooltip>
  );
}
