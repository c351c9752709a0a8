// The launcher's menus, tray and updater. `src-tauri/src/{page,menu}.rs` are the other side.
import { Channel, invoke } from "@tauri-apps/api/core";
import type { ChatId, WorkspaceId } from "../generated";

/** What the person asked for outside the page. */
export type Request =
  | { kind: "open"; path: string }
  | { kind: "attach"; urls: string[] }
  | { kind: "command"; id: string }
  | { kind: "task"; workspace: WorkspaceId; chat: ChatId | null }
  | { kind: "newTask" };

export type Action = { kind: "close" | "fullScreen" | "quit" } | { kind: "page"; request: Request };

export type Role =
  | ("about" | "services" | "hide" | "hideOthers" | "showAll" | "minimize" | "zoom")
  | ("undo" | "redo" | "cut" | "copy" | "paste" | "selectAll");

export type Entry =
  /** Greyed out without an action. */
  | { kind: "item"; label: string; keys?: string; action?: Action }
  | { kind: "system"; label: string; role: Role }
  | { kind: "menu"; label: string; entries: Entry[] }
  | { kind: "separator" };

/** Serves the launcher's requests, and starts the tray and notifications with these `words`. */
export const listen = (words: Record<string, string>, serve: (request: Request) => void) =>
  invoke<{ updates: boolean }>("listen", { words, requests: new Channel(serve) });

/** Hands a request back, so that the page gets it again once it has reloaded. */
export const postpone = (request: Request) => invoke<void>("postpone", { request });

export const setMenus = (menus: Entry[]) => invoke<void>("set_menus", { menus });
export const act = (action: Action) => invoke<void>("perform", { action });

/** The newer version, if there is one. */
export const checkForUpdate = () => invoke<string | null>("check_for_update");
export const installUpdate = () => invoke<void>("install_update");
