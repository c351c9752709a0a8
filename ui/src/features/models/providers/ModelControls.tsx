import { Brain, Check } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { Menu, MenuItem } from "../../../base/components/Menu";
import type { ChatControlsProps } from "../../../extension/slots";
import { EFFORTS, useAgent, useModels } from "../../../model/models";
import { AgentControls } from "../agents/AgentControls";
import { ModelPicker } from "./ModelPicker";
import { text } from "./messages";
import styles from "./picker.module.css";

/** The model, with its effort if it reasons, or the options of an agent. */
export function ModelControls(props: ChatControlsProps) {
  const { settings } = props;
  const { data } = useModels();
  const model = data?.models.find(({ id }) => id === (settings.model ?? data.default));
  const agent = useAgent(settings.model ?? data?.default);
  const effort = text.efforts[settings.effort ?? "unset"];
  return (
    <>
      <ModelPicker
        value={settings.model}
        onChange={(model) => model !== agent?.id && props.onChange({ model, agentChoices: {} })}
      />
      {agent && <AgentControls agent={agent} settings={settings} onChange={props.onChange} />}
      {model?.reasons && (
        <Menu
          trigger={
            <Button
              variant="quiet"
              icon={Brain}
              className={styles.trigger}
              aria-label={text.effortIs(effort)}
            >
              {effort}
            </Button>
          }
        >
          {EFFORTS.map((each) => (
            <MenuItem
              key={each}
              label={text.efforts[each]}
              trailing={each === settings.effort && <Check aria-label={text.chosen} />}
              onSelect={() => props.onChange({ effort: each })}
            />
          ))}
        </Menu>
      )}
    </>
  );
}
