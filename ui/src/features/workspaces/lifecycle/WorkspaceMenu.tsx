import { Archive, Copy, Ellipsis, FolderOpen, Pencil, SquareCode, Unlink } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { copy } from "../../../base/components/CopyButton";
import { Menu, MenuItem, MenuSeparator } from "../../../base/components/Menu";
import { hostIsHere } from "../../../base/platform/where";
import { contributed } from "../../../extension/registry";
import { Slot } from "../../../extension/Slot";
import type { InWorkspace } from "../../../extension/slots";
import { useHostQuery } from "../../../host/client/queries";
import { askToArchive, detach, openWorkspaceDialog, reveal } from "./actions";
import { text } from "./messages";
import styles from "./workspaces.module.css";

export function WorkspaceMenu({ workspace }: InWorkspace) {
  const editors = useHostQuery("fixed", "editor.list", {}, hostIsHere).data ?? [];
  return (
    <Menu
      trigger={
        <Button variant="quiet" className={styles.more} icon={Ellipsis} aria-label={text.actions} />
      }
    >
      {editors.map(({ id, name }) => (
        <MenuItem
          key={id}
          icon={SquareCode}
          label={text.openIn(name)}
          onSelect={() => reveal(workspace, id)}
        />
      ))}
      {hostIsHere ? (
        <MenuItem icon={FolderOpen} label={text.showFolder} onSelect={() => reveal(workspace)} />
      ) : (
        <MenuItem icon={Copy} label={text.copyFolder} onSelect={() => copy(workspace.path)} />
      )}
      <Slot views={contributed("workspaceActions")} props={{ workspace }} />
      {workspace.kind !== "default" && <MenuSeparator />}
      {workspace.kind === "managed" && (
        <>
          <MenuItem
            icon={Pencil}
            label={text.rename}
            onSelect={() => openWorkspaceDialog({ kind: "rename", workspace })}
          />
          <MenuItem icon={Archive} label={text.archive} onSelect={() => askToArchive(workspace)} />
        </>
      )}
      {workspace.kind === "external" && (
        <MenuItem icon={Unlink} label={text.detach} onSelect={() => detach(workspace)} />
      )}
    </Menu>
  );
}
