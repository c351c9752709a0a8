import { FolderGit2, GitBranch } from "lucide-react";
import { create } from "zustand";
import { useContributions } from "../app/useContributions";
import { BareDialog } from "../components/Dialog";
import { Keys } from "../components/Keys";
import { SearchGroup, SearchItem, SearchList } from "../components/SearchList";
import { titleOf, wordFor } from "../inbox/standing";
import { recentProjects, useOverview, workspacesIn } from "../state/overview";
import { goToProject, goToWorkspace, type Place } from "../state/place";
import { text } from "./messages";
import styles from "./palette.module.css";
import { perform } from "./shortcuts";

const useOpen = create(() => false);

export const openPalette = () => useOpen.setState(true);
const close = () => useOpen.setState(false);

export function Palette(place: Place) {
  return (
    useOpen() && (
      <BareDialog title={text.palette} className={styles.palette} onClose={close}>
        <Choices {...place} />
      </BareDialog>
    )
  );
}

// The action waits for the palette to let go of the focus, since it may want it.
const choosing = (action: () => unknown) => () => {
  close();
  setTimeout(() => perform(action));
};

function Choices(place: Place) {
  const { commands } = useContributions();
  const overview = useOverview();
  const workspaces = place.project ? workspacesIn(overview, place.project.id) : [];
  const projects = recentProjects(overview).filter(({ id }) => id !== place.project?.id);
  return (
    <SearchList label={text.palette} placeholder={text.placeholder}>
      <SearchGroup heading={text.commands}>
        {commands.map(({ id, title, icon, keys, at }) => {
          const action = id !== "palette.open" && at(place);
          return (
            action && (
              <SearchItem
                key={id}
                id={id}
                icon={icon}
                label={title}
                trailing={keys && <Keys keys={keys} />}
                onSelect={choosing(action)}
              />
            )
          );
        })}
      </SearchGroup>
      {workspaces.length > 0 && (
        <SearchGroup heading={text.workspaces}>
          {workspaces.map(({ workspace, standing }) => (
            <SearchItem
              key={workspace.id}
              id={`workspace:${workspace.id}`}
              icon={GitBranch}
              label={titleOf(workspace)}
              also={workspace.name}
              trailing={wordFor(standing)}
              onSelect={choosing(() => goToWorkspace(workspace))}
            />
          ))}
        </SearchGroup>
      )}
      {projects.length > 0 && (
        <SearchGroup heading={text.projects}>
          {projects.map(({ id, name, path }) => (
            <SearchItem
              key={id}
              id={`project:${id}`}
              icon={FolderGit2}
              label={name}
              trailing={<span className="truncate">{path}</span>}
              onSelect={choosing(() => goToProject(id))}
            />
          ))}
        </SearchGroup>
      )}
    </SearchList>
  );
}
