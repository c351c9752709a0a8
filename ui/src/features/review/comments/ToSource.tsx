import { MessageSquare } from "lucide-react";
import { Button } from "../../../base/components/Button";
import type { AtPath } from "../../../host/generated";
import { useComments } from "./answers";
import { text } from "./messages";

/** For a view of a file that has no lines to comment on. It leads to the one that has. */
export function ToSource({ at, onClick }: { at: AtPath; onClick(): void }) {
  const { length } = useComments(at.workspace).filter((it) => it.placed && it.path === at.path);
  return (
    <Button variant="quiet" icon={MessageSquare} onClick={onClick}>
      {length > 0 ? text.count(length) : text.comment}
    </Button>
  );
}
