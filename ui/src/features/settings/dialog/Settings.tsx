import { Tabs } from "radix-ui";
import { BareDialog, CloseDialog } from "../../../base/components/Dialog";
import { Guard } from "../../../base/components/Guard";
import { contributed } from "../../../extension/registry";
import { openSettings, useSection } from "../../../model/settingsDialog";
import { text } from "./messages";
import styles from "./settings.module.css";

export function Settings() {
  const settings = contributed("settings");
  const section = useSection();
  if (section === null) return null;
  return (
    <BareDialog
      title={text.settings}
      className={styles.dialog}
      onClose={() => useSection.setState(null, true)}
    >
      <Tabs.Root
        className={styles.settings}
        orientation="vertical"
        value={section || settings[0]?.id}
        onValueChange={openSettings}
      >
        <div className={styles.sections}>
          <p>{text.settings}</p>
          <Tabs.List aria-label={text.settings}>
            {settings.map(({ id, title, icon: Icon }) => (
              <Tabs.Trigger key={id} value={id}>
                <Icon aria-hidden />
                {title}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
        </div>
        {settings.map(({ id, title, View }) => (
          <Tabs.Content key={id} value={id} className={styles.section} tabIndex={-1}>
            <h2>{title}</h2>
            <Guard>
              <View />
            </Guard>
          </Tabs.Content>
        ))}
      </Tabs.Root>
      <CloseDialog />
    </BareDialog>
  );
}
