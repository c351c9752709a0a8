import {
  Archive,
  FolderOpen,
  GitBranchPlus,
  GitCommitHorizontal,
  Pencil,
  SquareCode,
} from "lucide-react";
import { hostIsHere } from "../../../base/platform/where";
import { features } from "../../../extension/api";
import type { Contribution } from "../../../extension/slots";
import type { Workspace, WorkspaceKind } from "../../../host/generated";
import type { Place } from "../../../model/place";
import { askToArchive, openWorkspaceDialog, reveal } from "./actions";
import { CommitButton } from "./Commit";
import { Dialogs } from "./Dialogs";
import { text } from "./messages";
import { NewWorkspaceButton } from "./NewWorkspace";
import { WorkspaceMenu } from "./WorkspaceMenu";

/** A command for a workspace that is present, and of this kind if one is named. */
const on =
  (act: (workspace: Workspace) => void, kind?: WorkspaceKind) =>
  ({ workspace }: Place) =>
    workspace?.state === "present" && (!kind || workspace.kind === kind) && (() => act(workspace));

const edit = ({ id }: Workspace) => features.openInEditor({ workspace: id, path: "" });

export default {
  topBar: [
    { id: "commit", order: 91, View: CommitButton },
    { id: "workspaceMenu", order: 95, View: WorkspaceMenu },
  ],
  homeLinks: [{ id: "newWorkspace", order: 30, View: NewWorkspaceButton }],
  overlays: [{ id: "workspaceDialogs", order: 70, View: Dialogs }],
  commands: [
    {
      id: "workspace.create",
      title: text.create,
      icon: GitBranchPlus,
      at: ({ project }) => project && (() => openWorkspaceDialog({ kind: "create" })),
    },
    {
      id: "workspace.edit",
      title: text.openInEditor,
      icon: SquareCode,
      at: (place) => hostIsHere && on(edit)(place),
    },
    {
      id: "workspace.reveal",
      title: text.showFolder,
      icon: FolderOpen,
      at: (place) => hostIsHere && on(reveal)(place),
    },
    {
      id: "workspace.rename",
      title: text.renameCommand,
      icon: Pencil,
      at: on((workspace) => openWorkspaceDialog({ kind: "rename", workspace }), "managed"),
    },
    {
      id: "workspace.archive",
      title: text.archiveCommand,
      icon: Archive,
      at: on(askToArchive, "managed"),
    },
    {
      id: "workspace.commit",
      title: text.commitCommand,
      icon: GitCommitHorizontal,
      at: on((workspace) => openWorkspaceDialog({ kind: "commit", workspace }), "default"),
    },
  ],
} satisfies Contribution;
