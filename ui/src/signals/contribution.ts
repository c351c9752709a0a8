import type { Contribution } from "../app/parts";
import { FollowSignals } from "./signals";

export default {
  overlays: [{ id: "signals", order: 10, View: FollowSignals }],
} satisfies Contribution;
