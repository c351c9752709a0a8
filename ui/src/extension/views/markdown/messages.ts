import { translated } from "../../../base/i18n/catalogue";

const english = {
  copy: "Copy code",
  diagram: "Diagram",
  copyDiagram: "Copy the diagram's source",
  badDiagram: (cause: string) => `This diagram could not be drawn. ${cause}`,
  alerts: {
    note: "Note",
    tip: "Tip",
    important: "Important",
    warning: "Warning",
    caution: "Caution",
  },
  output: "A cell's output",
  leftOut: (rows: number) => `Rows that only the source shows: ${rows}`,
  done: "Done",
  notDone: "Not done",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
