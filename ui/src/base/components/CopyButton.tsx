import { Copy } from "lucide-react";
import { reportFailure, toast } from "../feedback/toasts";
import { writeClipboard } from "../platform/clipboard";
import { IconButton } from "./Button";
import { text } from "./messages";

export const copy = (value: string) =>
  writeClipboard(value).then(() => toast({ message: text.copied }), reportFailure);

export function CopyButton(props: { label: string; value: string; className?: string }) {
  const { label, value, className } = props;
  return <IconButton className={className} icon={Copy} label={label} onClick={() => copy(value)} />;
}
