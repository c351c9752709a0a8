import { translated } from "../../../base/i18n/catalogue";

const english = {
  copy: "Copy code",
  diagram: "Diagram",
  copyDiagram: "Copy the diagram's source",
  badDiagram: (cause: string) => `This diagram could not be drawn. ${cause}`,
  done: "Done",
  notDone: "Not done",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
