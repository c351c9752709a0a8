import {
  Brain,
  ChevronRight,
  FilePlus,
  FileText,
  type LucideIcon,
  Pencil,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import { create } from "zustand";
import { LineCounts } from "../changes/FileLabel";
import { Spinner } from "../components/Spinner";
import type { ChatId } from "../protocol/generated";
import { text } from "./messages";
import type { CallStep, Step } from "./rows";
import { StepResult } from "./StepResult";
import styles from "./steps.module.css";

const icons: Record<string, LucideIcon> = {
  shell: SquareTerminal,
  read: FileText,
  write: FilePlus,
  edit: Pencil,
  apply_patch: Pencil,
};

/** An edit of up to this many lines shows without being asked for. */
const SMALL_EDIT = 12;

// Kept outside the rows, which are unmounted when they scroll out of view.
const useChosen = create<Record<string, boolean | undefined>>(() => ({}));

function useUnfolded(key: string, byDefault: boolean): [boolean, () => void] {
  const open = useChosen((chosen) => chosen[key]) ?? byDefault;
  return [open, () => useChosen.setState({ [key]: !open })];
}

const isEdit = (step: Step) => step.kind === "call" && Boolean(step.result?.edits.length);

function nameOf(step: Step): string {
  if (step.kind === "thinking") return text.think;
  return step.tool === "shell" ? step.summary : step.tool;
}

/** A run of steps. Once it is over it folds to one line, with only its edits under it. */
export function Steps(props: { chat: ChatId; id: string; steps: Step[]; live: boolean }) {
  const { chat, steps, live } = props;
  const [open, toggle] = useUnfolded(`${chat}/run/${props.id}`, live);
  const foldable = steps.length > 1 && !steps.every(isEdit);
  return (
    <div>
      {foldable && (
        <button type="button" className={styles.step} aria-expanded={open} onClick={toggle}>
          <ChevronRight className={styles.chevron} aria-hidden />
          <span className={styles.verb}>{text.steps(steps.length)}</span>
          <span className="truncate">{[...new Set(steps.map(nameOf))].join(", ")}</span>
        </button>
      )}
      <div className={foldable ? styles.nested : undefined}>
        {(open || !foldable ? steps : steps.filter(isEdit)).map((step) =>
          step.kind === "call" ? (
            <Call key={step.key} chat={chat} step={step} live={live} />
          ) : (
            <Thought key={step.key} id={`${chat}/${step.key}`} thought={step.text} />
          ),
        )}
      </div>
    </div>
  );
}

function Thought({ id, thought }: { id: string; thought: string }) {
  const [open, toggle] = useUnfolded(id, false);
  return (
    <>
      <button type="button" className={styles.step} aria-expanded={open} onClick={toggle}>
        <Brain aria-hidden />
        <span className={styles.verb}>{text.thought}</span>
        {!open && <span className="truncate">{thought.slice(0, 200)}</span>}
      </button>
      {open && <p className={styles.thought}>{thought.trim()}</p>}
    </>
  );
}

function Call({ chat, step, live }: { chat: ChatId; step: CallStep; live: boolean }) {
  const { result, tool, summary } = step;
  const edits = result?.edits ?? [];
  const added = edits.reduce((sum, edit) => sum + edit.added, 0);
  const removed = edits.reduce((sum, edit) => sum + edit.removed, 0);
  const [open, toggle] = useUnfolded(
    `${chat}/${step.key}`,
    edits.length > 0 && added + removed <= SMALL_EDIT,
  );
  const Icon = icons[tool] ?? Wrench;
  return (
    <>
      <button
        type="button"
        className={styles.step}
        aria-expanded={result && open}
        disabled={!result}
        onClick={toggle}
      >
        {!result && live ? <Spinner /> : <Icon aria-hidden />}
        <span className={styles.verb}>{text.tools.get(tool) ?? tool}</span>
        <code className="truncate" title={summary}>
          {summary}
        </code>
        <LineCounts added={added} removed={removed} />
        {result?.exitCode ? (
          <span className={styles.failed}>{text.exit(result.exitCode)}</span>
        ) : (
          result?.failed && <span className={styles.failed}>{text.failed}</span>
        )}
      </button>
      {open && result && <StepResult chat={chat} step={step} result={result} />}
    </>
  );
}
