// The terminals' own tabs and buttons, which share the region's strip.
import { Bell, Ellipsis, PanelBottom, PanelTop, Plus, SquareTerminal, X } from "lucide-react";
import { IconButton } from "../../base/components/Button";
import { Keys } from "../../base/components/Keys";
import { Menu, MenuItem, MenuSeparator } from "../../base/components/Menu";
import { reportFailure } from "../../base/feedback/toasts";
import { useKeys } from "../../extension/keyBindings";
import type { InWorkspace } from "../../extension/slots";
import type { TerminalTab } from "../../host/generated";
import { groupOf, inCentre, moveTab, unfolded, visits } from "../../model/layout";
import { ACTIONS, toggleTerminals } from "./actions";
import { text } from "./messages";
import { closeTerminal, openTerminal, PANE, showTerminal, useHeard, useTabs } from "./tabs";
import styles from "./terminal.module.css";

const reveal = (tab: HTMLElement | null) => tab?.scrollIntoView({ block: "nearest" });

export function TerminalStrip({ workspace: { id: workspace } }: InWorkspace) {
  const { tabs = [], shown } = useTabs(workspace);
  const keys = useKeys();
  const central = inCentre(groupOf(visits.useValue(workspace), PANE) ?? "bottom");
  return (
    <>
      <nav className={styles.tabs} aria-label={text.terminals}>
        {tabs.map((tab) => (
          <div key={tab.id} ref={tab === shown ? reveal : undefined} data-current={tab === shown}>
            <button
              type="button"
              aria-current={tab === shown}
              title={tab.title ?? undefined}
              onClick={() => showTerminal(workspace, tab.id)}
            >
              <small>{tab.number}</small>
              <bdi className="truncate">{tab.title ?? text.terminal}</bdi>
              <Rang tabs={[tab]} />
            </button>
            <button
              type="button"
              aria-label={text.closeNumbered(tab.number)}
              title={text.close}
              onClick={() => closeTerminal(tab.id).catch(reportFailure)}
            >
              <X aria-hidden />
            </button>
          </div>
        ))}
      </nav>
      <IconButton
        icon={Plus}
        label={text.open}
        keys={keys("terminal.open")}
        onClick={() => openTerminal(workspace).catch(reportFailure)}
      />
      <Menu trigger={<IconButton icon={Ellipsis} label={text.more} />}>
        {shown &&
          ACTIONS.filter((action) => action.inMenu).map(({ id, title, icon, run }) => {
            const chord = keys(id);
            return (
              <MenuItem
                key={id}
                icon={icon}
                label={title}
                trailing={chord && <Keys keys={chord} />}
                // After the menu has given the focus back to its button.
                onSelect={() => setTimeout(() => run(workspace, shown.id), 50)}
              />
            );
          })}
        {shown && <MenuSeparator />}
        <MenuItem
          icon={central ? PanelBottom : PanelTop}
          label={central ? text.toBottom : text.toCentre}
          onSelect={() => {
            unfolded.bottom.set(central, workspace);
            moveTab(workspace, PANE, central ? "bottom" : "centre");
          }}
        />
      </Menu>
    </>
  );
}

function Rang({ tabs }: { tabs: TerminalTab[] }) {
  const rang = useHeard((heard) => tabs.some(({ id, bells }) => bells > (heard[id] ?? bells)));
  return rang && <Bell className={styles.bell} role="img" aria-label={text.rang} />;
}

export function TerminalBadge({ workspace }: InWorkspace) {
  return <Rang tabs={useTabs(workspace.id).tabs ?? []} />;
}

export function TerminalButton({ workspace }: InWorkspace) {
  return (
    <span className={styles.button}>
      <IconButton
        icon={SquareTerminal}
        label={text.toggle}
        keys={useKeys()("terminal.toggle")}
        onClick={() => toggleTerminals(workspace.id)}
      />
      <TerminalBadge workspace={workspace} />
    </span>
  );
}
