import * as native from "../../base/platform/tauri";
import { hostIsHere } from "../../base/platform/where";

/** Asks for a folder on the host's machine. Null if the person cancels. */
export async function chooseHostFolder(title: string): Promise<string | null> {
  if (hostIsHere) return native.chooseFolder(title);
  return (await import("./views/FolderPicker")).pickFolder(title);
}
