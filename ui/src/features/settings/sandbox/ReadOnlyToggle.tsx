import { Eye } from "lucide-react";
import { Button, IconButton } from "../../../base/components/Button";
import { Tooltip } from "../../../base/components/Tooltip";
import type { ChatControlsProps } from "../../../extension/slots";
import { useAgent, useModels } from "../../../model/models";
import { text } from "./messages";
import styles from "./sandbox.module.css";

export function ReadOnlyToggle(props: ChatControlsProps) {
  const { data } = useModels();
  const agent = useAgent(props.settings.model ?? data?.default);
  const isOn = props.settings.readOnly === true;
  // Another vendor's agent is not sandboxed, so it cannot be held to this.
  if (agent && !isOn) return null;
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
