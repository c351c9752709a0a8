import { Check, ChevronDown, Plug, Settings } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/Button";
import { Popover } from "../components/Popover";
import { SearchItem, SearchList } from "../components/SearchList";
import { openModelSettings, useModels } from "./list";
import { text } from "./messages";
import styles from "./models.module.css";

/** With no `value` it shows the default. */
export function ModelPicker(props: { value?: string | null; onChange(model: string): void }) {
  const { data, isPending } = useModels();
  const [open, setOpen] = useState(false);
  if (isPending) return <span />;
  const models = data?.models ?? [];
  const current = props.value ?? data?.default;
  if (!current && models.length === 0) {
    return (
      <Button variant="quiet" icon={Plug} onClick={openModelSettings}>
        {text.connectModel}
      </Button>
    );
  }
  const name = models.find(({ id }) => id === current)?.name ?? current ?? text.chooseModel;
  const closing = (action: () => void) => () => {
    setOpen(false);
    action();
  };
  return (
    <Popover
      label={text.chooseModel}
      open={open}
      onOpenChange={setOpen}
      trigger={
        <Button variant="quiet" className={styles.picker} aria-label={text.modelIs(name)}>
          <span className="truncate">{name}</span>
          <ChevronDown aria-hidden />
        </Button>
      }
    >
      <SearchList label={text.chooseModel} placeholder={text.searchModels}>
        {models.map(({ id, name, provider }) => (
          <SearchItem
            key={id}
            id={id}
            label={name}
            also={id}
            trailing={
              <>
                {provider}
                {id === current && <Check aria-label={text.chosen} />}
              </>
            }
            onSelect={closing(() => props.onChange(id))}
          />
        ))}
        <SearchItem
          id="settings"
          icon={Settings}
          label={text.openSettings}
          onSelect={closing(openModelSettings)}
        />
      </SearchList>
    </Popover>
  );
}
