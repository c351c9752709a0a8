import { SquarePen } from "lucide-react";
import type { Contribution } from "../../../extension/slots";
import { goHome } from "../../../model/place";
import { text } from "./messages";

export default {
  commands: [
    {
      id: "task.new",
      title: text.newTask,
      icon: SquarePen,
      keys: "$mod+N",
      at: ({ project }) => project && (() => goHome(project.id)),
    },
  ],
} satisfies Contribution;
