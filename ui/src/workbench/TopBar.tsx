import { GitBranch, PanelLeft, PanelRight, Search } from "lucide-react";
import { useContributions } from "../app/useContributions";
import { IconButton } from "../components/Button";
import { Keys } from "../components/Keys";
import { titleOf } from "../inbox/standing";
import { openPalette } from "../palette/Palette";
import { useKeys } from "../palette/shortcuts";
import { ProjectSwitcher } from "../projects/ProjectSwitcher";
import type { Project, Workspace } from "../protocol/generated";
import { toggleRegion } from "../state/layout";
import { text } from "./messages";
import styles from "./workbench.module.css";

export function TopBar({ project, workspace }: { project: Project; workspace?: Workspace }) {
  const { topBar } = useContributions();
  const keys = useKeys();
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
      <button type="button" className={styles.search} onClick={openPalette}>
        <Search aria-hidden />
        <span>{text.search}</span>
        <Keys keys={keys("palette.open") ?? ""} />
      </button>
      {workspace?.state === "present" && (
        <>
          {topBar.map(({ id, View }) => (
            <View key={`${id}:${workspace.id}`} workspace={workspace} />
          ))}
          <IconButton
            icon={PanelRight}
            label={text.toggleSide}
            keys={keys("layout.side")}
            onClick={() => toggleRegion("side")}
          />
        </>
      )}
    </header>
  );
}
