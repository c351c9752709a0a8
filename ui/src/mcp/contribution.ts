import { Plug } from "lucide-react";
import type { Contribution } from "../app/parts";
import { openServers, SECTION } from "./failures";
import { McpSettings } from "./McpSettings";
import { text } from "./messages";

export default {
  settings: [{ id: SECTION, order: 12, title: text.servers, icon: Plug, View: McpSettings }],
  commands: [{ id: "mcp.settings", title: text.open, icon: Plug, at: () => openServers }],
} satisfies Contribution;
