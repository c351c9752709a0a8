import { Eye } from "lucide-react";
import { Button } from "../../../base/components/Button";
import controls from "../../../base/components/controls.module.css";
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
  // One button for both states, so that it keeps the focus.
  return (
    <Tooltip label={isOn ? text.readOnlyHint : text.makeReadOnly}>
      <Button
        variant="quiet"
        icon={Eye}
        className={isOn ? styles.readOnly : controls.square}
        aria-label={isOn ? undefined : text.makeReadOnly}
        aria-pressed={isOn}
        onClick={() => props.onChange({ readOnly: !isOn })}
      >
        {isOn && text.readOnly}
      </Button>
    </Tooltip>
  );
}
