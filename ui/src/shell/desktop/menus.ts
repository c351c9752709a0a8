// The menu bar, made of the palette's commands.

import { isTyping } from "../../base/keys/chords";
import { isMac } from "../../base/platform/where";
import type { Command } from "../../extension/slots";
import type { Project } from "../../host/generated";
import type { Action, Entry, Request, Role } from "../../host/tauri/native";
import { text } from "./messages";

const MAX_RECENT = 10;
const isLinux = !isMac && !navigator.userAgent.includes("Windows");

export interface Setting {
  commands: Command[];
  recent: Pick<Project, "name" | "path">[];
  inProject: boolean;
  inWorkspace: boolean;
  updates: boolean;
}

const separator: Entry = { kind: "separator" };
const system = (...roles: Role[]): Entry[] =>
  roles.map((role) => ({ kind: "system", role, label: text.roles[role] }));
const toPage = (request: Request): Action => ({ kind: "page", request });

/** A menu, with a line between its groups. */
function menu(label: string, ...groups: Entry[][]): Entry {
  const entries = groups.flatMap((group) => (group.length > 0 ? [separator, ...group] : []));
  return { kind: "menu", label, entries: entries.slice(1) };
}

/** Keys that are also typing stay with the page, which knows where the focus is. */
const accelerator = (keys: string | undefined) =>
  keys && !isTyping(keys) ? keys.replace("$mod", "CmdOrCtrl") : undefined;

export function menuBar({ commands, recent, inProject, inWorkspace, updates }: Setting): Entry[] {
  const items =
    (enabled: boolean) =>
    (...ids: string[]): Entry[] =>
      ids
        .flatMap((id) => commands.filter((command) => command.id === id))
        .map(({ id, title, keys }) => {
          // Quitting must not depend on a page that may be stuck.
          const action: Action =
            id === "app.quit" ? { kind: "quit" } : toPage({ kind: "command", id });
          return {
            kind: "item",
            label: title,
            keys: accelerator(keys),
            action: enabled ? action : undefined,
          };
        });
  const [always, project, task] = [items(true), items(inProject), items(inWorkspace)];
  const lately = recent.slice(0, MAX_RECENT).map(
    ({ name, path }): Entry => ({
      kind: "item",
      label: `${name} — ${path}`,
      action: toPage({ kind: "open", path }),
    }),
  );
  const [settings, quit] = [always("settings.open"), always("app.quit")];
  const about = [...(updates ? always("app.update") : []), ...system("about")];
  const { menus } = text;

  const app = menu(
    "Signalbox",
    about.toReversed(),
    settings,
    system("services"),
    system("hide", "hideOthers", "showAll"),
    quit,
  );
  const file = menu(
    menus.file,
    [...project("task.new"), ...task("chat.new"), ...always("project.create")],
    [
      ...always("project.open"),
      menu(text.recent, lately),
      ...always("project.clone", "remote.open"),
    ],
    project("project.shortcut", "project.settings"),
    isMac ? [] : settings,
    [...task("layout.closeTab"), ...always("window.close")],
    isMac ? [] : quit,
  );
  const edit = menu(
    menus.edit,
    system("undo", "redo"),
    system("cut", "copy", "paste", "selectAll"),
  );
  const view = menu(
    menus.view,
    always("palette.open"),
    task("chat.show", "review.show", "changes.show", "specs.show", "files.show", "terminal.toggle"),
    [...project("layout.rail"), ...task("layout.side", "layout.bottom", "layout.split")],
    always("size.larger", "size.smaller", "size.reset", "window.fullScreen"),
  );
  const go = menu(
    menus.go,
    [...task("search.files", "search.symbols", "search.text"), ...project("chat.search")],
    project("task.next", "task.previous"),
    task("layout.nextTab", "layout.previousTab"),
  );
  const work = menu(
    menus.task,
    task("chat.stop", "history.undo", "history.redo"),
    task("workspace.update", "workspace.land"),
    task("workspace.edit", "workspace.reveal", "workspace.rename", "workspace.archive"),
  );
  const help = menu(menus.help, always("keys.show"), isMac ? [] : about);

  if (isMac)
    return [app, file, edit, view, go, work, menu(menus.window, system("minimize", "zoom")), help];
  // GTK has no such items of its own, and a text field's context menu offers them.
  return isLinux ? [file, view, go, work, help] : [file, edit, view, go, work, help];
}
