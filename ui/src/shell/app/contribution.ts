import type { Contribution } from "../../extension/slots";
import { FollowSignals } from "../../model/signals";
import { Shortcuts } from "./Shortcuts";

export default {
  overlays: [
    { id: "shortcuts", order: 0, View: Shortcuts },
    { id: "signals", order: 10, View: FollowSignals },
  ],
} satisfies Contribution;
