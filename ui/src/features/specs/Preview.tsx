import { Sparkles } from "lucide-react";
import { Button } from "../../base/components/Button";
import { Notice } from "../../base/components/ErrorNotice";
import { QueryView } from "../../base/components/QueryView";
import { reportFailure } from "../../base/feedback/toasts";
import { features } from "../../extension/api";
import type { InWorkspace } from "../../extension/slots";
import { Markdown } from "../../extension/views/markdown/Markdown";
import { filesOf, useHostQuery } from "../../host/client/queries";
import type { Relation, RelPath, SpecLink, SpecPage, WorkspaceId } from "../../host/generated";
import { sendToAgent } from "../../model/chats";
import { DriftActions } from "./DriftActions";
import { LinksOfPage, LinkToSpec } from "./InProse";
import { DriftMark, Status } from "./Marks";
import { text } from "./messages";
import styles from "./page.module.css";
import { useSpecReview } from "./queries";

const FIELDS: Relation[] = ["parent", "dependsOn", "references", "implements"];
const MAX_NAMED_FILES = 5;

export function Preview({ workspace, path }: InWorkspace & { path: RelPath }) {
  const query = useHostQuery(filesOf(workspace.id), "spec.page", { workspace: workspace.id, path });
  return (
    <QueryView query={query}>
      {(page) => (
        <article className={styles.page}>
          <hgroup>
            <h2>{page.spec.title}</h2>
            <p className={styles.kind}>
              {page.spec.id && <code>{page.spec.id}</code>}
              <span>{page.type}</span>
              {page.status && <Status status={page.status} />}
            </p>
          </hgroup>
          <Problems workspace={workspace.id} page={page} />
          <Freshness workspace={workspace} path={path} />
          <dl className={styles.facts}>
            <Links relations={FIELDS} names={text.relations} links={page.links} />
            {page.labels.length > 0 && (
              <>
                <dt>{text.labels}</dt>
                <dd>{page.labels.join(", ")}</dd>
              </>
            )}
          </dl>
          <LinksOfPage value={page.links}>
            <features.FileLinks workspace={workspace.id}>
              <Markdown blocks={page.body} />
            </features.FileLinks>
          </LinksOfPage>
          {page.body.length === 0 && <p className={styles.aside}>{text.noBody}</p>}
          <footer>
            <dl className={styles.facts}>
              <Links
                relations={[...FIELDS, "mentions"]}
                names={text.backlinks}
                links={page.backlinks}
              />
            </dl>
            {page.backlinkCount > page.backlinks.length && (
              <p className={styles.aside}>
                {text.moreBacklinks(page.backlinkCount - page.backlinks.length)}
              </p>
            )}
            <Governed workspace={workspace.id} page={page} />
          </footer>
        </article>
      )}
    </QueryView>
  );
}

function Links(props: {
  relations: Relation[];
  names: Record<Relation, string>;
  links: SpecLink[];
}) {
  return props.relations.map((relation) => {
    const links = props.links.filter((link) => link.relation === relation);
    return (
      links.length > 0 && (
        <div key={relation}>
          <dt>{props.names[relation]}</dt>
          <dd>
            {links.map((link) => (
              <LinkToSpec key={link.spec?.path ?? link.id} {...link} />
            ))}
          </dd>
        </div>
      )
    );
  });
}

function Problems({ workspace, page }: { workspace: WorkspaceId; page: SpecPage }) {
  return page.problems.map((problem) => (
    <Notice
      key={`${problem.line}${problem.message}`}
      tone={problem.severity}
      message={`${text.line(problem.line)}: ${problem.message}`}
    >
      <Button
        icon={Sparkles}
        onClick={() => sendToAgent(workspace, text.fixPrompt([problem])).catch(reportFailure)}
      >
        {text.fix}
      </Button>
    </Notice>
  ));
}

function Freshness({ workspace, path }: InWorkspace & { path: RelPath }) {
  const review = useSpecReview(workspace.id).data;
  const drifted = review?.drifted.find((drift) => drift.path === path);
  const drift = drifted ?? review?.confirmed.find((each) => each.path === path);
  if (!review || !drift) return null;
  const { id, files } = drift;
  const more = files.length > MAX_NAMED_FILES ? [text.more(files.length - MAX_NAMED_FILES)] : [];
  const confirmed =
    workspace.kind === "default" ? text.confirmedInFolder(id) : text.confirmedMessage;
  const actions = (
    <DriftActions
      workspace={workspace.id}
      drift={drift}
      snapshot={review.snapshot}
      confirmed={!drifted}
    />
  );
  return drifted ? (
    <Notice
      tone="warning"
      message={text.driftedMessage(files.length)}
      hint={[...files.slice(0, MAX_NAMED_FILES), ...more].join(", ")}
    >
      {actions}
    </Notice>
  ) : (
    <div className={styles.confirmed}>
      <DriftMark confirmed />
      <p>{confirmed}</p>
      {actions}
    </div>
  );
}

function Governed({ workspace, page }: { workspace: WorkspaceId; page: SpecPage }) {
  const { governed, governedCount, globs } = page;
  if (governedCount === 0) return <p className={styles.aside}>{text.governsNothing}</p>;
  return (
    <details className={styles.governed} open={governedCount <= 12}>
      <summary>
        {text.governs(governedCount)} <code>{globs.join("  ")}</code>
      </summary>
      {governed.map((file) => (
        <button key={file} type="button" onClick={() => features.showFile(workspace, file)}>
          <bdi>{file}</bdi>
        </button>
      ))}
      {governedCount > governed.length && (
        <p className={styles.aside}>{text.more(governedCount - governed.length)}</p>
      )}
    </details>
  );
}
