import { Plug } from "lucide-react";
import { lazily } from "../../../base/components/lazily";
import type { Contribution } from "../../../extension/slots";
import { openServers, SECTION } from "./failures";
import { text } from "./messages";

const McpSettings = lazily(async () => (await import("./McpSettings")).McpSettings);

export default {
  settings: [{ id: SECTION, order: 12, title: text.servers, icon: Plug, View: McpSettings }],
  commands: [{ id: "mcp.settings", title: text.open, icon: Plug, at: () => openServers }],
} satisfies Contribution;
