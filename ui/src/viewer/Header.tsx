import { Lock, SquareArrowOutUpRight } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../components/Button";
import { CopyButton } from "../components/CopyButton";
import { openInEditor } from "../editor/open";
import { useKeys } from "../keys/bindings";
import { splitPath } from "../language/format";
import { hostIsHere } from "../platform/where";
import type { AtPath } from "../protocol/generated";
import { SpecsOfFile } from "../specs/Elsewhere";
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
      <SpecsOfFile at={at} />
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
