import { Binary, FileQuestionMark, FileWarning, Link, Lock } from "lucide-react";
import { lazy, Suspense } from "react";
import type { InWorkspace } from "../app/parts";
import { Answered } from "../components/Answered";
import { CopyButton } from "../components/CopyButton";
import { EmptyState } from "../components/EmptyState";
import { Loading } from "../components/Spinner";
import { toast } from "../components/toasts";
import { size } from "../language/format";
import type { AtPath, FileContent } from "../protocol/generated";
import { filesOf, useAnswer } from "../protocol/queries";
import { SpecsOfFile } from "../specs/Elsewhere";
import { showPane } from "../state/layout";
import { text } from "./messages";
import styles from "./viewer.module.css";

const CodeView = lazy(() => import("./CodeView"));

export function Viewer({ workspace, argument: path }: InWorkspace & { argument: string }) {
  const at = { workspace: workspace.id, path };
  return (
    <section className={styles.viewer} aria-label={path}>
      <header>
        <bdi className="truncate">{path}</bdi>
        <CopyButton label={text.copyPath} value={path} />
        <SpecsOfFile at={at} />
        <span className={styles.readOnly}>
          <Lock aria-hidden />
          {text.readOnly}
        </span>
      </header>
      <div className={styles.content}>
        <FileBody at={at} />
      </div>
    </section>
  );
}

export function FileBody({ at }: { at: AtPath }) {
  const query = useAnswer(filesOf(at.workspace), "file.read", at);
  return <Answered query={query}>{(content) => <Content at={at} content={content} />}</Answered>;
}

function Content({ at, content }: { at: AtPath; content: FileContent }) {
  switch (content.kind) {
    case "text":
      return <Text at={at} code={content.text} version={content.version} />;
    case "image":
      return (
        <figure className={styles.image}>
          <img
            src={`data:${content.image.mediaType};base64,${content.image.base64}`}
            alt={at.path}
          />
          <figcaption>{size(content.bytes)}</figcaption>
        </figure>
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
        />
      );
    case "link":
      return <EmptyState icon={Link} title={text.link} hint={text.linkHint(content.target)} />;
    case "missing":
      return <EmptyState icon={FileQuestionMark} title={text.missing} hint={text.missingHint} />;
  }
}

function Text({ at, code, version }: { at: AtPath; code: string; version: string }) {
  // Colours are a second call, so that the text of a long file need not wait for them.
  const { data } = useAnswer(filesOf(at.workspace), "file.highlight", at);
  function explain() {
    const action = { label: text.askAgent, run: () => showPane(at.workspace, "centre", "chat") };
    toast({ message: text.cannotType, detail: text.cannotTypeHint, action });
  }
  return (
    <Suspense fallback={<Loading label={text.loading} />}>
      <CodeView
        label={at.path}
        code={code}
        spans={data?.version === version ? data.spans : undefined}
        onTyping={explain}
      />
    </Suspense>
  );
}
