import { GitBranch, PanelBottom, PanelLeft, PanelRight, Search } from "lucide-react";
import { useContributions } from "../app/useContributions";
import { IconButton } from "../components/Button";
import { Keys } from "../components/Keys";
import { titleOf } from "../inbox/standing";
import { useKeys } from "../keys/bindings";
import { openPalette } from "../palette/open";
import { ProjectSwitcher } from "../projects/ProjectSwitcher";
import type { Project, Workspace } from "../protocol/generated";
import { toggleRegion } from "../state/layout";
import { text } from "./messages";
import styles from "./workbench.module.css";

export function TopBar({ project, workspace }: { project: Project; workspace?: Workspace }) {
  const { topBar } = useContributions();
  const keys = useKeys();
  const paletteKeys = keys("palette.open");
  return (
    <header className={styles.topBar}>
      <IconButton
        icon={PanelLeft}
        label={text.toggleRail}
        keys={keys("layout.rail")}
        onClick={() => toggleRegion("rail")}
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
