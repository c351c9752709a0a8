import { useEffect } from "react";
import type { InWorkspace } from "../app/parts";
import { useContributions } from "../app/useContributions";
import { type Tab, Tabs } from "../components/Tabs";
import { reportFailure } from "../components/toasts";
import type { WorkspaceId } from "../protocol/generated";
import { subscriptions } from "../protocol/host";
import { filesOf, refresh } from "../protocol/queries";
import { activeTab, closeDocument, documents, type Region, tabOf } from "../state/layout";
import { useOverview } from "../state/overview";
import { text } from "./messages";
import { Split } from "./Split";

export function Workbench({ workspace }: InWorkspace) {
  const hasBottom = useContributions().panes.some((pane) => pane.region === "bottom");
  useFreshFiles(workspace.id);
  return (
    <Split region="side" aside={<RegionTabs region="side" workspace={workspace} />}>
      <Split
        region="bottom"
        aside={hasBottom && <RegionTabs region="bottom" workspace={workspace} />}
      >
        <RegionTabs region="centre" workspace={workspace} />
      </Split>
    </Split>
  );
}

function useFreshFiles(workspace: WorkspaceId): void {
  useEffect(() => {
    const outdate = () => refresh(filesOf(workspace));
    const standing = (overview = useOverview.getState()) =>
      overview.workspaces[workspace]?.standing.kind;
    const stopFiles = subscriptions.follow(
      { kind: "files", workspace },
      {
        start: outdate,
        apply: (event) =>
          event.kind === "filesChanged" && event.workspace === workspace && outdate(),
        fail: reportFailure,
      },
    );
    // A landing or a commit changes what the files are compared with, and no file.
    const stopStanding = useOverview.subscribe((now, before) => {
      if (standing(now) !== standing(before)) outdate();
    });
    window.addEventListener("focus", outdate);
    return () => {
      stopFiles();
      stopStanding();
      window.removeEventListener("focus", outdate);
    };
  }, [workspace]);
}

function RegionTabs({ region, workspace }: InWorkspace & { region: Region }) {
  const contributions = useContributions();
  const active = activeTab[region].useValue(workspace.id);
  const open = documents.useValue(workspace.id);
  const tabs: Tab[] = contributions.panes
    .filter((pane) => pane.region === region)
    .map(({ id, title, icon, Badge, Actions, View }) => ({
      id,
      title,
      icon,
      badge: Badge && <Badge workspace={workspace} />,
      actions: Actions && <Actions workspace={workspace} />,
      content: <View workspace={workspace} />,
    }));
  for (const document of region === "centre" ? open : []) {
    const kind = contributions.documents.find((each) => each.kind === document.kind);
    if (!kind) continue;
    tabs.push({
      id: tabOf(document),
      title: kind.title(document.argument),
      tip: document.argument,
      icon: kind.icon,
      content: <kind.View workspace={workspace} argument={document.argument} />,
      onClose: () => closeDocument(workspace.id, tabOf(document)),
    });
  }
  return (
    <Tabs
      label={text.regions[region]}
      tabs={tabs}
      active={active}
      onChange={(tab) => activeTab[region].set(tab, workspace.id)}
    />
  );
}
