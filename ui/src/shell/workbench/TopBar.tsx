import { GitBranch, PanelBottom, PanelLeft, PanelRight, Search } from "lucide-react";
import { IconButton } from "../../base/components/Button";
import { Keys } from "../../base/components/Keys";
import { useKeys } from "../../extension/keyBindings";
import { contributed } from "../../extension/registry";
import { ProjectSwitcher } from "../../features/workspaces/projects/ProjectSwitcher";
import type { Project, Workspace } from "../../host/generated";
import { toggleRegion } from "../../model/layout";
import { openPalette } from "../../model/palette";
import { titleOf } from "../../model/status";
import { text } from "./messages";
import styles from "./workbench.module.css";

export function TopBar({ project, workspace }: { project: Project; workspace?: Workspace }) {
  const topBar = contributed("topBar");
  const keys = useKeys();
  const paletteKeys = keys("palette.open");
  return (
    <header className={styles.topBar}>
      <IconButton
        icon={PanelLeft}
        label={text.toggleInbox}
        keys={keys("layout.rail")}
        onClick={() => toggleRegion("inbox")}
      />
      <ProjectSwitcher project={project} />
      <div className={styles.where}>
        {workspace && (
          <>
            <span aria-hidden>/</span>
            <h1 className="truncate" title={titleOf(workspace)}>
              {titleOf(workspace)}
            </h1>
            <span className={styles.branch} title={workspace.path}>
              <GitBranch aria-hidden />
              <span className="truncate">{workspace.branch ?? text.detached}</span>
              {workspace.kind !== "default" && workspace.base && <span>→ {workspace.base}</span>}
            </span>
          </>
        )}
      </div>
      <button type="button" className={styles.search} onClick={() => openPalette()}>
        <Search aria-hidden />
        <span>{text.search}</span>
        {paletteKeys && <Keys keys={paletteKeys} />}
      </button>
      {workspace?.state === "present" && (
        <>
          {topBar.map(({ id, View }) => (
            <View key={`${id}:${workspace.id}`} workspace={workspace} />
          ))}
          <IconButton
            icon={PanelBottom}
            label={text.toggleBottom}
            keys={keys("layout.bottom")}
            onClick={() => toggleRegion("bottom", workspace.id)}
          />
          <IconButton
            icon={PanelRight}
            label={text.toggleSide}
            keys={keys("layout.side")}
            onClick={() => toggleRegion("side", workspace.id)}
          />
        </>
      )}
    </header>
  );
}
