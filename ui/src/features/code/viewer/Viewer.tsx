import { useQuery } from "@tanstack/react-query";
import { Binary, FileQuestionMark, FileWarning, Folder, Link } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { EmptyState } from "../../../base/components/EmptyState";
import { lazily } from "../../../base/components/lazily";
import { QueryView } from "../../../base/components/QueryView";
import { Spinner } from "../../../base/components/Spinner";
import { size } from "../../../base/i18n/format";
import { hostIsHere } from "../../../base/platform/where";
import type { InWorkspace } from "../../../extension/slots";
import type { AtPath, FileContent } from "../../../host/generated";
import { closeDocument } from "../../../model/layout";
import { openInEditor } from "../editor/open";
import { revealFolder } from "../folders/open";
import { Header } from "./Header";
import { ImageView } from "./ImageView";
import { text } from "./messages";
import { fileToShow, tabOfFile } from "./showFile";
import { TextFile } from "./TextFile";
import styles from "./viewer.module.css";

const PdfView = lazily(async () => (await import("./PdfView")).PdfView, <Spinner />);

export function Viewer({ workspace, argument: path }: InWorkspace & { argument: string }) {
  const at = { workspace: workspace.id, path };
  return (
    <section className={styles.whole} aria-label={path}>
      <FileBody at={at} tab={tabOfFile(path)} />
    </section>
  );
}

/** A file's content. In another kind of tab than its own, it is the source with no header. */
export function FileBody({ at, tab }: { at: AtPath; tab: string }) {
  return (
    <div className={styles.viewer} data-viewer>
      <QueryView query={useQuery(fileToShow(at))}>
        {(content) =>
          content.kind === "text" ? (
            <TextFile at={at} tab={tab} content={content} />
          ) : (
            <>
              {tab === tabOfFile(at.path) && <Header at={at} />}
              <div className={styles.reader}>
                <NotText at={at} tab={tab} content={content} />
              </div>
            </>
          )
        }
      </QueryView>
    </div>
  );
}

function NotText(props: {
  at: AtPath;
  tab: string;
  content: Exclude<FileContent, { kind: "text" }>;
}) {
  const { at, tab, content } = props;
  switch (content.kind) {
    case "image":
      return <ImageView at={at} content={content} />;
    case "pdf":
      return <PdfView label={at.path} base64={content.base64} />;
    case "folder":
      return (
        <EmptyState icon={Folder} title={text.folder} hint={text.folderHint}>
          <Button onClick={() => revealFolder(at.workspace, at.path)}>{text.showFolder}</Button>
        </EmptyState>
      );
    case "binary":
      return (
        <EmptyState icon={Binary} title={text.binary} hint={text.binaryHint(size(content.bytes))} />
      );
    case "tooLarge":
      return (
        <EmptyState
          icon={FileWarning}
          title={text.tooLarge}
          hint={text.tooLargeHint(size(content.bytes), size(content.limit))}
        >
          {hostIsHere && <Button onClick={() => openInEditor(at)}>{text.openInEditor}</Button>}
        </EmptyState>
      );
    case "link":
      return <EmptyState icon={Link} title={text.link} hint={text.linkHint(content.target)} />;
    case "missing":
      return (
        <EmptyState icon={FileQuestionMark} title={text.missing} hint={text.missingHint}>
          <Button onClick={() => closeDocument(at.workspace, tab)}>{text.closeTab}</Button>
        </EmptyState>
      );
  }
}
