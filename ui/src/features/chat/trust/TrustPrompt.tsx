import { ShieldAlert } from "lucide-react";
import * as z from "zod/mini";
import { Button } from "../../../base/components/Button";
import type { InWorkspace } from "../../../extension/slots";
import { remembered } from "../../../model/remembered";
import { text } from "./messages";
import { reviewTrust, useTrust } from "./TrustDialog";
import styles from "./trust.module.css";

/** What "Not now" was said to, for each project. Anything new asks again. */
const postponed = remembered("trust.putOff", z.array(z.string()), []);

export function TrustPrompt({ workspace }: InWorkspace) {
  const { items = [], problems = [] } = useTrust(workspace.id).data ?? {};
  const known = postponed.useValue(workspace.project);
  const waiting = items.filter((item) => !item.trusted).map((item) => item.hash);
  const broken = [...new Set(problems.map((problem) => problem.path))];
  const all = [...waiting, ...broken];
  if (all.every((each) => known.includes(each))) return null;
  return (
    <section className={styles.prompt} aria-label={text.title}>
      <ShieldAlert aria-hidden />
      <p>
        {waiting.length > 0 && text.waiting(waiting.length)}{" "}
        {broken.length > 0 && text.broken(broken.length)}
      </p>
      <Button variant="quiet" onClick={() => postponed.set(all, workspace.project)}>
        {text.later}
      </Button>
      <Button onClick={() => reviewTrust(workspace.id)}>{text.review}</Button>
    </section>
  );
}
