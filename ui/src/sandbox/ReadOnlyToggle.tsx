import { Eye } from "lucide-react";
import { Button, IconButton } from "../components/Button";
import { Tooltip } from "../components/Tooltip";
import type { ChatSettings } from "../protocol/generated";
import { text } from "./messages";
import styles from "./sandbox.module.css";

export function ReadOnlyToggle(props: {
  settings: ChatSettings;
  onChange(change: ChatSettings): void;
}) {
  const isOn = props.settings.readOnly === true;
  const toggle = { icon: Eye, onClick: () => props.onChange({ readOnly: !isOn }) };
  if (!isOn) return <IconButton {...toggle} label={text.makeReadOnly} aria-pressed={false} />;
  return (
    <Tooltip label={text.readOnlyHint}>
      <Button {...toggle} variant="quiet" className={styles.readOnly} aria-pressed>
        {text.readOnly}
      </Button>
    </Tooltip>
  );
}
