import { Cpu } from "lucide-react";
import { lazily } from "../../../base/components/lazily";
import type { Contribution } from "../../../extension/slots";
import { FirstModel } from "./FirstModel";
import { openModelSettings } from "./list";
import { ModelControls } from "./ModelControls";
import { MODEL_ERRORS, ModelError } from "./ModelError";
import { text } from "./messages";

const ModelSettings = lazily(async () => (await import("./ModelSettings")).ModelSettings);

export default {
  composerControls: [{ id: "model", order: 10, View: ModelControls }],
  failureViews: [{ codes: MODEL_ERRORS, View: ModelError }],
  settings: [{ id: "models", order: 10, title: text.models, icon: Cpu, View: ModelSettings }],
  home: [{ id: "firstModel", order: 10, View: FirstModel }],
  commands: [
    { id: "model.connect", title: text.connectModel, icon: Cpu, at: () => openModelSettings },
  ],
} satisfies Contribution;
