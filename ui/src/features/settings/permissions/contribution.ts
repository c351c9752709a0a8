import { ShieldCheck } from "lucide-react";
import type { Contribution } from "../../../extension/slots";
import { text } from "./messages";
import { PermissionsPage } from "./PermissionsPage";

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
