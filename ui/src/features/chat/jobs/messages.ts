import { counted, translated } from "../../../base/i18n/catalogue";

const english = {
  jobs: "Jobs",
  show: "Show jobs",
  loading: "Loading jobs…",
  emptyTitle: "No jobs",
  emptyHint: "An agent's command that runs for more than 10 seconds shows here, with its output.",
  running: "Running",
  stopped: "Stopped",
  done: "Done",
  exit: (code: number) => `Exit ${code}`,
  runningCount: (count: number) => `${counted(count, "job")} running`,
  output: "Output",
  noOutput: "It has printed nothing.",
  copy: "Copy output",
  stop: "Stop job",
  input: "Input",
  inputHint: "Type a line for it, and press Enter",
  closeInput: "Close input",
  inputClosed: "The job's input is closed.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
