import {
  Check,
  ChevronDown,
  CloudDownload,
  EyeOff,
  FolderGit2,
  FolderOpen,
  FolderPlus,
  Pencil,
  Server,
} from "lucide-react";
import { Button } from "../../../base/components/Button";
import { Menu, MenuItem, MenuSeparator } from "../../../base/components/Menu";
import { inWindow } from "../../../base/platform/where";
import type { Project } from "../../../host/generated";
import { recentProjects, useOverview, workspacesIn } from "../../../model/overview";
import { openSettings } from "../../../model/settingsDialog";
import { isWaiting } from "../../../model/status";
import { text } from "./messages";
import { askForFolder, openFolder } from "./opening";
import { askAboutProject } from "./ProjectDialogs";
import styles from "./projects.module.css";

export function ProjectSwitcher({ project }: { project: Project }) {
  return (
    <Menu
      trigger={
        <Button
          variant="quiet"
          className={styles.switcher}
          aria-label={text.switchFrom(project.name)}
        >
          <span className="truncate">{project.name}</span>
          <ChevronDown aria-hidden />
        </Button>
      }
    >
      <ProjectItems shown={project} />
      <MenuSeparator />
      <MenuItem icon={FolderOpen} label={text.openAnother} onSelect={askForFolder} />
      <MenuItem
        icon={CloudDownload}
        label={text.clone.command}
        onSelect={() => askAboutProject("clone")}
      />
      <MenuItem
        icon={FolderPlus}
        label={text.create.command}
        onSelect={() => askAboutProject("create")}
      />
      {inWindow && (
        <MenuItem icon={Server} label={text.remote} onSelect={() => openSettings("hosts")} />
      )}
      <MenuSeparator />
      <MenuItem icon={Pencil} label={text.rename} onSelect={() => askAboutProject("rename")} />
      <MenuItem icon={EyeOff} label={text.forget} onSelect={() => askAboutProject("forget")} />
    </Menu>
  );
}

function ProjectItems({ shown }: { shown: Project }) {
  const overview = useOverview();
  return recentProjects(overview).map(({ id, name, path }) => {
    const waiting = workspacesIn(overview, id).filter(isWaiting).length;
    const trailing = (
      <>
        <span className="truncate">{waiting > 0 ? text.waiting(waiting) : path}</span>
        {id === shown.id && <Check aria-label={text.current} />}
      </>
    );
    return (
      <MenuItem
        key={id}
        icon={FolderGit2}
        label={name}
        trailing={trailing}
        onSelect={() => openFolder(path)}
      />
    );
  });
}
