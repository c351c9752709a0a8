import { Cpu } from "lucide-react";
import type { Contribution } from "../app/parts";
import { FirstModel } from "./FirstModel";
import { openModelSettings } from "./list";
import { ModelSettings } from "./ModelSettings";
import { text } from "./messages";

export default {
  settings: [{ id: "models", order: 10, title: text.models, icon: Cpu, View: ModelSettings }],
  home: [{ id: "firstModel", order: 10, View: FirstModel }],
  commands: [
    { id: "model.connect", title: text.connectModel, icon: Cpu, at: () => openModelSettings },
  ],
} satisfies Contribution;
