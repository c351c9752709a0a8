import { ChartColumn } from "lucide-react";
import { lazily } from "../../../base/components/lazily";
import type { Contribution } from "../../../extension/slots";
import { text } from "./messages";
import { openUsage } from "./queries";
import { CapError } from "./RaiseCap";
import { TurnCost } from "./TurnCost";
import { ComposerMeter } from "./UsageMeter";

const UsagePage = lazily(async () => (await import("./UsagePage")).UsagePage);

export default {
  composerControls: [{ id: "usage", order: 30, View: ComposerMeter }],
  receiptFacts: [{ id: "cost", order: 10, View: TurnCost }],
  failureViews: [{ codes: ["capReached"], View: CapError }],
  settings: [{ id: "usage", order: 15, title: text.usage, icon: ChartColumn, View: UsagePage }],
  commands: [{ id: "usage.show", title: text.showUsage, icon: ChartColumn, at: () => openUsage }],
} satisfies Contribution;
