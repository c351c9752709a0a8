import { Copy } from "lucide-react";
import { IconButton } from "./Button";
import { text } from "./messages";
import { reportFailure, toast } from "./toasts";

export function CopyButton(props: { label: string; value: string; className?: string }) {
  const copy = () =>
    navigator.clipboard
      .writeText(props.value)
      .then(() => toast({ message: text.copied }), reportFailure);
  return <IconButton className={props.className} icon={Copy} label={props.label} onClick={copy} />;
}
