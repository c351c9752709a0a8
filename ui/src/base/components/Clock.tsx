import { useEffect, useState } from "react";
import { duration } from "../i18n/format";

/** The time, once a second. */
export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

export function Elapsed({ since }: { since: number }) {
  return duration(useNow() - since);
}
