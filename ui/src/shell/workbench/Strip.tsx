import { Columns2, PanelBottom, PanelLeft, PanelRight, PanelsTopLeft, X } from "lucide-react";
import { type ComponentType, memo, useEffect, useRef } from "react";
import { Button, IconButton } from "../../base/components/Button";
import { EmptyState } from "../../base/components/EmptyState";
import type { Choice } from "../../base/components/Menu";
import { type Tab, Tabs } from "../../base/components/Tabs";
import { useKeys } from "../../extension/keyBindings";
import { contributed } from "../../extension/registry";
import type { InWorkspace } from "../../extension/slots";
import {
  closeDocument,
  documents,
  type Group,
  inCentre,
  moveTab,
  resetLayout,
  tabOf,
  toggleRegion,
  visit,
} from "../../model/layout";
import { type Arrangement, closeDocuments, place, toggleSplit } from "./arrangement";
import { text } from "./messages";
import { focusInside } from "./regions";
import styles from "./workbench.module.css";

const DESTINATIONS = [
  ["centre", PanelLeft],
  ["second", PanelRight],
  ["bottom", PanelBottom],
] as const;

/** One group's tabs, and what they show. */
export function Strip(props: InWorkspace & { group: Group; arrangement: Arrangement }) {
  const { workspace, group, arrangement } = props;
  const panes = contributed("panes");
  const { active } = arrangement[group];
  const tabs = useTabs(props);
  const region = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // The tab that had the focus is hidden now, and the keyboard must not be left there.
    const lost = region.current?.querySelector("[inert]:focus-within");
    if (active && lost && region.current) focusInside(region.current);
  }, [active]);
  if (!active) {
    return (
      <EmptyState icon={PanelsTopLeft} title={text.empty} hint={text.emptyHint}>
        <Button onClick={() => resetLayout(workspace.id)}>{text.reset}</Button>
      </EmptyState>
    );
  }
  return (
    <div ref={region} className={styles.strip} data-region={group}>
      <Tabs
        label={text.regions[group]}
        tabs={tabs}
        active={active}
        compact={group === "side"}
        end={<StripEnd {...props} />}
        onChange={(tab, byKeys) => (byKeys ? visit : moveTab)(workspace.id, tab, group)}
        onUse={() => inCentre(group) && visit(workspace.id, active, group)}
        onDrop={
          group === "side"
            ? undefined
            : (tab, before) => place(workspace.id, panes, { tab, group, before })
        }
      />
    </div>
  );
}

// A change of tab draws the strips again, and must not draw what is in every tab.
const Part = memo(({ View, workspace }: InWorkspace & { View: ComponentType<InWorkspace> }) => (
  <View workspace={workspace} />
));
type InDocument = InWorkspace & { argument: string };
const Opened = memo(({ View, ...props }: InDocument & { View: ComponentType<InDocument> }) => (
  <View {...props} />
));

function useTabs({ workspace, group, arrangement }: Parameters<typeof Strip>[0]): Tab[] {
  const panes = contributed("panes");
  const kinds = contributed("documents");
  const open = documents.useValue(workspace.id);
  const moves = (tab: string): Choice[] =>
    DESTINATIONS.filter(([to]) => to !== group && group !== "side").map(([to, icon]) => ({
      icon,
      label: text.moveTo[to],
      onSelect: () => moveTab(workspace.id, tab, to),
    }));
  const all: Tab[] = panes.map(({ id, title, icon, Badge, Actions, View }) => ({
    id,
    title,
    icon,
    badge: Badge && <Part View={Badge} workspace={workspace} />,
    actions: Actions && <Part View={Actions} workspace={workspace} />,
    content: <Part View={View} workspace={workspace} />,
    menu: moves(id),
  }));
  for (const document of open) {
    const kind = kinds.find((each) => each.kind === document.kind);
    if (!kind) continue;
    const id = tabOf(document);
    const onClose = () => closeDocument(workspace.id, id);
    all.push({
      id,
      title: kind.title(document.argument),
      tip: document.argument,
      icon: kind.icon,
      content: <Opened View={kind.View} workspace={workspace} argument={document.argument} />,
      onClose,
      menu: [
        { icon: X, label: text.closeTab, onSelect: onClose },
        { icon: X, label: text.closeOthers, onSelect: () => closeDocuments(workspace.id, id) },
        ...moves(id),
      ],
    });
  }
  return arrangement[group].tabs.flatMap((id) => all.filter((tab) => tab.id === id));
}

function StripEnd({ workspace, group, arrangement }: Parameters<typeof Strip>[0]) {
  const panes = contributed("panes");
  const keys = useKeys();
  const { centre, second } = arrangement;
  const split = centre.tabs.length > 0 && second.tabs.length > 0;
  if (group === "bottom") {
    return (
      <IconButton
        icon={X}
        label={text.hideBottom}
        keys={keys("layout.bottom")}
        onClick={() => toggleRegion("bottom", workspace.id)}
      />
    );
  }
  return (
    (split ? group === "second" : inCentre(group)) && (
      <IconButton
        icon={Columns2}
        label={text.split}
        keys={keys("layout.split")}
        aria-pressed={split}
        onClick={() => toggleSplit(workspace.id, panes)}
      />
    )
  );
}
