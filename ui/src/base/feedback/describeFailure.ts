import { language } from "../i18n/catalogue";
import type { Failure } from "./failure";
import { text } from "./messages";

/** The host writes English. In another language its words follow a lead line about the code. */
export function describeFailure({
  code,
  message,
  hint,
}: Failure): Pick<Failure, "message" | "hint"> {
  if (language === "en") return { message, hint };
  return { message: text.leads[code], hint: [message, hint].filter(Boolean).join(" ") };
}
