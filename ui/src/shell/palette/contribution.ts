import { ChevronRight, FolderGit2, GitBranch, MessageSquare, Search } from "lucide-react";
import { language } from "../../base/i18n/catalogue";
import { withKeys } from "../../extension/keyBindings";
import { contributed } from "../../extension/registry";
import type { Contribution, PaletteSource } from "../../extension/slots";
import { showChat } from "../../model/chats";
import { recentProjects, useOverview, workspacesIn } from "../../model/overview";
import { openPalette } from "../../model/palette";
import { goToProject, goToWorkspace } from "../../model/place";
import { inInboxOrder, statusLabel, titleOf } from "../../model/status";
import { text } from "./messages";
import { Palette } from "./Palette";

const commands: PaletteSource = {
  id: "commands",
  order: 30,
  title: text.commands,
  prefix: ">",
  items: (place) =>
    withKeys(contributed("commands")).flatMap(({ id, title, icon, keys, at }) => {
      const run = !id.startsWith("palette.") && at(place);
      // An id is English, so it can be typed without an input method.
      const keywords = language === "en" ? undefined : id;
      return run ? { id, label: title, keywords, icon, keys, run } : [];
    }),
};

const workspaces: PaletteSource = {
  id: "workspaces",
  order: 10,
  title: text.workspaces,
  items({ project, workspace: here }, query) {
    const overview = useOverview.getState();
    const projects = query ? Object.values(overview.projects) : project ? [project] : [];
    return projects.flatMap(({ id, name }) =>
      inInboxOrder(workspacesIn(overview, id))
        .filter(({ workspace }) => query || workspace.id !== here?.id)
        .map(({ workspace, standing: status }) => ({
          id: workspace.id,
          label: titleOf(workspace),
          detail: id === project?.id ? undefined : name,
          keywords: workspace.name,
          icon: GitBranch,
          trailing: statusLabel(status),
          run: () => goToWorkspace(workspace),
        })),
    );
  },
};

const chats: PaletteSource = {
  id: "chats",
  order: 50,
  title: text.chats,
  items({ project }, query) {
    const overview = useOverview.getState();
    return Object.values(query ? overview.chats : {}).flatMap(({ id, title, workspace: home }) => {
      const workspace = overview.workspaces[home]?.workspace;
      if (!title || !workspace || workspace.project !== project?.id) return [];
      function run() {
        showChat(home, id);
        if (workspace) goToWorkspace(workspace);
      }
      const detail = titleOf(workspace) === title ? undefined : titleOf(workspace);
      return { id, label: title, detail, icon: MessageSquare, run };
    });
  },
};

const projects: PaletteSource = {
  id: "projects",
  order: 60,
  title: text.projects,
  items: ({ project }) =>
    recentProjects(useOverview.getState())
      .filter(({ id }) => id !== project?.id)
      .map(({ id, name, path }) => ({
        id,
        label: name,
        detail: path,
        icon: FolderGit2,
        run: () => goToProject(id),
      })),
};

export default {
  overlays: [{ id: "palette", order: 90, View: Palette }],
  paletteSources: [commands, workspaces, chats, projects],
  commands: [
    {
      id: "palette.open",
      title: text.palette,
      icon: Search,
      keys: "$mod+K",
      at: () => () => openPalette(),
    },
    {
      id: "palette.commands",
      title: text.findCommand,
      icon: ChevronRight,
      keys: "$mod+Shift+P",
      at: () => () => openPalette(">"),
    },
  ],
} satisfies Contribution;
