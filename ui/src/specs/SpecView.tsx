import { ArrowLeft } from "lucide-react";
import type { InWorkspace } from "../app/parts";
import { ToSource } from "../comments/ToSource";
import { Answered } from "../components/Answered";
import { IconButton } from "../components/Button";
import { lazily } from "../components/lazily";
import { Segments } from "../components/Segments";
import { Loading } from "../components/Spinner";
import type { AtPath } from "../protocol/generated";
import { filesOf, useAnswer } from "../protocol/queries";
import { tabOf } from "../state/layout";
import { FileBody } from "../viewer/Viewer";
import { text } from "./messages";
import { Preview } from "./Preview";
import styles from "./page.module.css";
import { goBack, SPEC, specView, trail } from "./showSpec";

const Picture = lazily(
  async () => (await import("./Picture")).Picture,
  <Loading label={text.drawing} />,
);

const views = (["preview", "source", "graph"] as const).map((value) => ({
  value,
  label: text.views[value],
}));

export function SpecView({ workspace, argument: path }: InWorkspace & { argument: string }) {
  const at = { workspace: workspace.id, path };
  const view = specView.useValue(workspace.id);
  return (
    <section className={styles.view} aria-label={path}>
      <header>
        <IconButton
          icon={ArrowLeft}
          label={text.back}
          disabled={trail.useValue(workspace.id).length === 0}
          onClick={() => goBack(workspace.id)}
        />
        <bdi className="truncate">{path}</bdi>
        {view === "preview" && (
          <ToSource at={at} onClick={() => specView.set("source", workspace.id)} />
        )}
        <Segments
          label={text.view}
          value={view}
          options={views}
          onChange={(next) => specView.set(next, workspace.id)}
        />
      </header>
      <div className={styles.content}>
        {view === "preview" && <Preview workspace={workspace} path={path} />}
        {view === "source" && <FileBody at={at} tab={tabOf({ kind: SPEC, argument: path })} />}
        {view === "graph" && <Graph at={at} />}
      </div>
    </section>
  );
}

function Graph({ at }: { at: AtPath }) {
  return (
    <Answered query={useAnswer(filesOf(at.workspace), "spec.picture", at)}>
      {(picture) => <Picture at={at} picture={picture} />}
    </Answered>
  );
}
