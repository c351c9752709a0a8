import { ShieldCheck } from "lucide-react";
import { lazily } from "../../../base/components/lazily";
import type { Contribution } from "../../../extension/slots";
import { text } from "./messages";

const PermissionsPage = lazily(async () => (await import("./PermissionsPage")).PermissionsPage);

export default {
  settings: [
    {
      id: "permissions",
      order: 28,
      title: text.permissions,
      icon: ShieldCheck,
      View: PermissionsPage,
    },
  ],
} satisfies Contribution;
