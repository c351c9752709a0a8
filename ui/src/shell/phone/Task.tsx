// A workspace on a small screen. Whichever tab was asked for last is the one shown.

import { Ellipsis, Search, X } from "lucide-react";
import { useLayoutEffect, useState } from "react";
import { IconButton } from "../../base/components/Button";
import { Guard } from "../../base/components/Guard";
import { Menu, MenuItem, MenuSeparator } from "../../base/components/Menu";
import { contributed } from "../../extension/registry";
import type { InWorkspace } from "../../extension/slots";
import { UsageMeter } from "../../features/models/usage/UsageMeter";
import { useFreshFiles } from "../../model/changes";
import { useCurrentChat } from "../../model/chats";
import { closeDocument, documents, showPane, tabOf, visits } from "../../model/layout";
import { openPalette } from "../../model/palette";
import { text } from "./messages";
import styles from "./phone.module.css";

/** The tabs with a place in the bar. The others are under More. */
const IN_BAR = ["chat", "review"];
/** The top bar's parts that go beside the title. The others get a row of their own. */
const IN_HEADER = ["land", "commit", "workspaceMenu"];

export function TaskButtons({ workspace }: InWorkspace) {
  return contributed("topBar")
    .filter(({ id }) => IN_HEADER.includes(id))
    .map(({ id, View }) => <View key={id} workspace={workspace} />);
}

export function Task({ workspace }: InWorkspace) {
  const { id } = workspace;
  useFreshFiles(id);
  useLayoutEffect(() => {
    // The desktop may have left its terminal or its file tree as the last one used.
    if (!IN_BAR.includes(visits.get(id)[0]?.tab ?? "")) showPane(id, "centre", "chat");
  }, [id]);
  const tabs = useTabs({ workspace });
  const last = visits.useValue(id).find(({ tab }) => tabs.some((each) => each.id === tab));
  const [seen, setSeen] = useState<string[]>([]);
  const front = tabs.find((tab) => tab.id === last?.tab) ?? tabs[0];
  const chat = useCurrentChat(id);
  const topBar = contributed("topBar");
  if (!front) return null;
  if (!seen.includes(front.id)) setSeen([...seen, front.id]);
  const beyond = !IN_BAR.includes(front.id);
  const MoreIcon = (beyond && front.icon) || Ellipsis;
  return (
    <>
      <div className={styles.signals}>
        <div data-hint={front.id === "review" ? text.howToComment : undefined}>
          {topBar
            .filter(({ id }) => !IN_HEADER.includes(id) && id !== "terminal")
            .map(({ id, View }) => (
              <View key={id} workspace={workspace} />
            ))}
          {front.id === "chat" && chat?.title && <UsageMeter chat={chat} />}
        </div>
        {front.actions}
      </div>
      <main className={styles.content}>
        {seen
          .flatMap((id) => tabs.filter((tab) => tab.id === id))
          .map((tab) => (
            <div key={tab.id} className={styles.pane} inert={tab !== front}>
              <Guard>{tab.content}</Guard>
            </div>
          ))}
      </main>
      <nav className={styles.bar} aria-label={text.panes}>
        {tabs
          .filter((tab) => IN_BAR.includes(tab.id))
          .map((tab) => (
            <button key={tab.id} type="button" aria-current={tab === front} onClick={tab.show}>
              {tab.icon && <tab.icon aria-hidden />}
              <span>
                {tab.title} {tab.badge}
              </span>
            </button>
          ))}
        <Menu
          trigger={
            <button type="button" aria-current={beyond}>
              <MoreIcon aria-hidden />
              <span className="truncate">{beyond ? front.title : text.more}</span>
            </button>
          }
        >
          {tabs
            .filter((tab) => !IN_BAR.includes(tab.id))
            .map((tab) => (
              <MenuItem key={tab.id} icon={tab.icon} label={tab.title} onSelect={tab.show} />
            ))}
          <MenuSeparator />
          <MenuItem icon={Search} label={text.search} onSelect={() => openPalette()} />
        </Menu>
      </nav>
    </>
  );
}

function useTabs({ workspace }: InWorkspace) {
  const panes = contributed("panes");
  const kinds = contributed("documents");
  const open = documents.useValue(workspace.id).flatMap((document) => {
    const kind = kinds.find((each) => each.kind === document.kind);
    if (!kind) return [];
    const id = tabOf(document);
    const close = () => closeDocument(workspace.id, id);
    return {
      id,
      title: kind.title(document.argument),
      icon: kind.icon,
      badge: undefined,
      actions: <IconButton icon={X} label={text.close} onClick={close} />,
      content: <kind.View workspace={workspace} argument={document.argument} />,
      show: () => showPane(workspace.id, "centre", id),
    };
  });
  const fixed = panes.map(({ id, title, icon, region, Badge, Actions, View }) => ({
    id,
    title,
    icon,
    badge: Badge && <Badge workspace={workspace} />,
    actions: Actions && <Actions workspace={workspace} />,
    content: <View workspace={workspace} />,
    show: () => showPane(workspace.id, region, id),
  }));
  return [...fixed, ...open];
}
