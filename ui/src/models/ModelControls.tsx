import { Brain, Check } from "lucide-react";
import { AgentControls } from "../agents/AgentControls";
import { useAgent } from "../agents/list";
import { Button } from "../components/Button";
import { Menu, MenuItem } from "../components/Menu";
import { usePhone } from "../phone/usePhone";
import type { ChatSettings, ChatSummary } from "../protocol/generated";
import { ReadOnlyToggle } from "../sandbox/ReadOnlyToggle";
import { UsageMeter } from "../usage/UsageMeter";
import { useModels } from "./list";
import { ModelPicker } from "./ModelPicker";
import { text } from "./messages";
import styles from "./picker.module.css";

const efforts = ["off", "low", "medium", "high", "max"] as const;

/** The model, its effort if it reasons, read-only, and the meter of a chat that has begun. */
export function ModelControls(props: {
  settings: ChatSettings;
  /** Gets only what changed. */
  onChange(change: ChatSettings): void;
  chat?: ChatSummary;
}) {
  const { settings, chat } = props;
  // There the meter is above the chat.
  const phone = usePhone();
  const { data } = useModels();
  const model = data?.models.find(({ id }) => id === (settings.model ?? data.default));
  const agent = useAgent(settings.model ?? data?.default);
  const effort = text.efforts[settings.effort ?? "unset"];
  return (
    <div className={styles.controls}>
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
          {efforts.map((each) => (
            <MenuItem
              key={each}
              label={text.efforts[each]}
              trailing={each === settings.effort && <Check aria-label={text.chosen} />}
              onSelect={() => props.onChange({ effort: each })}
            />
          ))}
        </Menu>
      )}
      {(!agent || settings.readOnly) && (
        <ReadOnlyToggle settings={settings} onChange={props.onChange} />
      )}
      {chat?.title && !phone && <UsageMeter chat={chat} />}
    </div>
  );
}
