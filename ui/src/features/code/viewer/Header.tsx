import { Lock, SquareArrowOutUpRight } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../../../base/components/Button";
import { CopyButton } from "../../../base/components/CopyButton";
import { splitPath } from "../../../base/i18n/format";
import { hostIsHere } from "../../../base/platform/where";
import { useKeys } from "../../../extension/keyBindings";
import { contributed } from "../../../extension/registry";
import { Slot } from "../../../extension/Slot";
import type { AtPath } from "../../../host/generated";
import { openInEditor } from "../editor/open";
import { text } from "./messages";
import styles from "./viewer.module.css";

export function Header({
  at,
  line,
  children,
}: {
  at: AtPath;
  line?: number;
  children?: ReactNode;
}) {
  const { folder, name } = splitPath(at.path);
  const keys = useKeys();
  return (
    <div className={styles.header}>
      <span className={styles.path} title={at.path}>
        {folder && <bdi className="truncate">{folder}/</bdi>}
        <bdi className="truncate">{name}</bdi>
      </span>
      <CopyButton label={text.copyPath} value={at.path} />
      <Slot views={contributed("fileHeader")} props={{ at }} />
      <span className={styles.readOnly} title={text.readOnly}>
        <Lock aria-hidden />
        <span>{text.readOnly}</span>
      </span>
      {children}
      {hostIsHere && (
        <IconButton
          icon={SquareArrowOutUpRight}
          label={text.openInEditor}
          keys={keys("editor.open")}
          onClick={() => openInEditor(at, line)}
        />
      )}
    </div>
  );
}
