import { MessageSquare } from "lucide-react";
import { Button } from "../../../base/components/Button";
import type { AtPath } from "../../../host/generated";
import { text } from "./messages";
import { useComments } from "./queries";

/** A button that leads from a preview to the source, which has lines to comment on. */
export function ToSource({ at, onClick }: { at: AtPath; onClick(): void }) {
  const { length } = useComments(at.workspace).filter((it) => it.placed && it.path === at.path);
  return (
    <Button variant="quiet" icon={MessageSquare} onClick={onClick}>
      {length > 0 ? text.count(length) : text.comment}
    </Button>
  );
}
