import { ChartColumn } from "lucide-react";
import type { Contribution } from "../app/parts";
import { openUsage } from "./answers";
import { text } from "./messages";
import { UsagePage } from "./UsagePage";

export default {
  settings: [{ id: "usage", order: 15, title: text.usage, icon: ChartColumn, View: UsagePage }],
  commands: [{ id: "usage.show", title: text.showUsage, icon: ChartColumn, at: () => openUsage }],
} satisfies Contribution;
