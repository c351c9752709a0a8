import { Square, SquareCheck } from "lucide-react";
import { createContext, type MouseEvent, memo, type ReactNode, use } from "react";
import { Scrollable } from "../../../base/components/Scrollable";
import { reportFailure } from "../../../base/feedback/toasts";
import { openInBrowser } from "../../../base/platform/desktop";
import type { Node, RelPath } from "../../../host/generated";
import { contributed } from "../../registry";
import { Slot } from "../../Slot";
import { urlOf } from "../chat/images";
import { CodeBlock } from "./CodeBlock";
import { Diagram, Unfinished } from "./Diagram";
import styles from "./markdown.module.css";
import { text } from "./messages";

/** How Markdown reaches the files of its workspace. */
export const FileContext = createContext<{
  follow(path: RelPath, anchor: string | null): void;
  picture(path: RelPath, alt: string): ReactNode;
} | null>(null);

export function Markdown({ blocks, streaming }: { blocks: Node[]; streaming?: boolean }) {
  return (
    <div className={styles.markdown}>
      {byPosition(blocks, (node, key) => (
        <Unfinished key={key} value={Boolean(streaming) && key === blocks.length - 1}>
          <Block node={node} />
        </Unfinished>
      ))}
    </div>
  );
}

// While a reply streams, the blocks before the last keep their identity and so are not drawn again.
const Block = memo(({ node }: { node: Node }) => draw(node, 0));

// Nodes have no identity but their position, and never change places.
const byPosition = <T,>(list: T[], each: (item: T, key: number) => ReactNode) => list.map(each);

const drawAll = (nodes: Node[]) => byPosition(nodes, draw);

function follow(event: MouseEvent<HTMLAnchorElement>): void {
  event.preventDefault();
  if (event.button < 2) openInBrowser(event.currentTarget.href).catch(reportFailure);
}

// A page has its own h1 and h2.
const headings = ["h3", "h4", "h5"] as const;

function draw(node: Node, key: number): ReactNode {
  switch (node.kind) {
    case "text":
      return node.text;
    case "code":
      return <code key={key}>{node.text}</code>;
    case "emphasis":
      return <em key={key}>{drawAll(node.children)}</em>;
    case "strong":
      return <strong key={key}>{drawAll(node.children)}</strong>;
    case "struck":
      return <s key={key}>{drawAll(node.children)}</s>;
    case "link":
      return (
        <a
          key={key}
          href={node.url}
          title={node.url}
          onClick={follow}
          onAuxClick={follow}
          draggable={false}
        >
          {drawAll(node.children)}
        </a>
      );
    case "fileLink":
      return <FileLink key={key} {...node} />;
    case "picture":
      return <Picture key={key} {...node} />;
    case "specLink":
      return <SpecLink key={key} {...node} />;
    case "break":
      return <br key={key} />;
    case "checkbox":
      return node.checked ? (
        <SquareCheck key={key} role="img" aria-label={text.done} />
      ) : (
        <Square key={key} role="img" aria-label={text.notDone} />
      );
    case "paragraph":
      return <p key={key}>{drawAll(node.children)}</p>;
    case "heading": {
      const Heading = headings[node.level - 1] ?? "h6";
      return <Heading key={key}>{drawAll(node.children)}</Heading>;
    }
    case "quote":
      return (
        <blockquote key={key} data-alert={node.alert}>
          {node.alert && <strong>{text.alerts[node.alert]}</strong>}
          {drawAll(node.children)}
        </blockquote>
      );
    case "footnoteMark":
      return <sup key={key}>{`[${node.label}]`}</sup>;
    case "footnote":
      return (
        <div key={key} role="note" className={styles.footnote}>
          <span>{`[${node.label}]`}</span>
          <div>{drawAll(node.children)}</div>
        </div>
      );
    case "image":
      return <img key={key} src={urlOf(node.image)} alt={text.output} />;
    case "leftOut":
      return <p key={key}>{text.leftOut(node.rows)}</p>;
    case "list": {
      const items = byPosition(node.items, (item, key) => (
        <li key={key}>
          {drawAll(item)}
          {isToDo(item) && <Slot views={contributed("todoActions")} props={{ item }} />}
        </li>
      ));
      return node.start === null ? (
        <ul key={key}>{items}</ul>
      ) : (
        <ol key={key} start={node.start}>
          {items}
        </ol>
      );
    }
    case "codeBlock":
      return node.language.toLowerCase() === "mermaid" ? (
        <Diagram key={key} source={node.text} />
      ) : (
        <CodeBlock key={key} code={node.text} spans={node.spans} />
      );
    case "table":
      return <Table key={key} {...node} />;
    case "rule":
      return <hr key={key} />;
  }
}

function FileLink({ path, anchor, children }: Extract<Node, { kind: "fileLink" }>) {
  const file = use(FileContext);
  if (!file) return drawAll(children);
  function onClick(event: MouseEvent) {
    event.preventDefault();
    file?.follow(path, anchor);
  }
  return (
    <a href={`#${path}`} title={path} onClick={onClick} onAuxClick={onClick} draggable={false}>
      {drawAll(children)}
    </a>
  );
}

function SpecLink({ id, children }: Extract<Node, { kind: "specLink" }>) {
  return <Slot views={contributed("specLinks")} props={{ id, children: drawAll(children) }} />;
}

function Picture({ path, alt }: Extract<Node, { kind: "picture" }>) {
  return use(FileContext)?.picture(path, alt) ?? alt;
}

function Table({ align, rows }: Extract<Node, { kind: "table" }>) {
  const drawRow = (Cell: "th" | "td") => (cells: Node[][], key: number) => (
    <tr key={key}>
      {byPosition(cells, (cell, column) => (
        <Cell key={column} style={{ textAlign: align[column] }}>
          {drawAll(cell)}
        </Cell>
      ))}
    </tr>
  );
  return (
    <Scrollable className={styles.table}>
      <table>
        <thead>{byPosition(rows.slice(0, 1), drawRow("th"))}</thead>
        <tbody>{byPosition(rows.slice(1), drawRow("td"))}</tbody>
      </table>
    </Scrollable>
  );
}

function isToDo([first]: Node[]): boolean {
  return first?.kind === "paragraph"
    ? isToDo(first.children)
    : first?.kind === "checkbox" && !first.checked;
}
