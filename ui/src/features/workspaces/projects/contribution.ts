import { CloudDownload, EyeOff, FolderOpen, FolderPlus, Pencil } from "lucide-react";
import type { Contribution } from "../../../extension/slots";
import { FirstCommit } from "./FirstCommit";
import { text } from "./messages";
import { OpenFolderDialog } from "./OpenFolder";
import { askForFolder } from "./opening";
import { askAboutProject, ProjectDialogs } from "./ProjectDialogs";

export default {
  failureViews: [{ codes: ["noCommits"], View: FirstCommit }],
  overlays: [
    { id: "openFolder", order: 40, View: OpenFolderDialog },
    { id: "projectDialogs", order: 41, View: ProjectDialogs },
  ],
  commands: [
    {
      id: "project.open",
      title: text.openAnother,
      icon: FolderOpen,
      keys: "$mod+O",
      at: ({ project }) => project && askForFolder,
    },
    {
      id: "project.clone",
      title: text.clone.command,
      icon: CloudDownload,
      at: () => () => askAboutProject("clone"),
    },
    {
      id: "project.create",
      title: text.create.command,
      icon: FolderPlus,
      at: () => () => askAboutProject("create"),
    },
    {
      id: "project.rename",
      title: text.rename,
      icon: Pencil,
      at: ({ project }) => project && (() => askAboutProject("rename")),
    },
    {
      id: "project.forget",
      title: text.forget,
      icon: EyeOff,
      at: ({ project }) => project && (() => askAboutProject("forget")),
    },
  ],
} satisfies Contribution;
