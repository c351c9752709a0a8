import { language } from "./catalogue";

/** The system's region, if it speaks the window's language. */
export const locale = globalThis.navigator?.language?.startsWith(language) ? undefined : language;

const unit = (name: string, value: number, unitDisplay: "narrow" | "short" = "narrow") =>
  value.toLocaleString(locale, {
    style: "unit",
    unit: name,
    unitDisplay,
    maximumFractionDigits: 1,
  });

export function duration(millis: number): string {
  const seconds = Math.max(0, Math.round(millis / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return unit("second", seconds);
  if (minutes < 60) return `${unit("minute", minutes)} ${unit("second", seconds % 60)}`;
  return `${unit("hour", Math.floor(minutes / 60))} ${unit("minute", minutes % 60)}`;
}

export function money(usd: number): string {
  const maximumFractionDigits = usd < 0.01 ? 4 : 2;
  return usd.toLocaleString(locale, {
    style: "currency",
    currency: "USD",
    maximumFractionDigits,
  });
}

export function compact(count: number): string {
  return count.toLocaleString(locale, { notation: "compact" });
}

export function size(bytes: number): string {
  const kilobytes = bytes / 1024;
  if (kilobytes < 1024) return unit("kilobyte", Math.max(0.1, kilobytes), "short");
  if (kilobytes < 1024 ** 2) return unit("megabyte", kilobytes / 1024, "short");
  return unit("gigabyte", kilobytes / 1024 ** 2, "short");
}

/** The time of day, or the date once the day is over. */
export function moment(at: number): string {
  const date = new Date(at);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString(locale, { timeStyle: "short" })
    : date.toLocaleDateString(locale, { month: "short", day: "numeric" });
}

/** Splits a path at its last slash. `folder` is empty at the root. */
export function splitPath(path: string): { folder: string; name: string } {
  const slash = path.lastIndexOf("/");
  return { folder: path.slice(0, Math.max(0, slash)), name: path.slice(slash + 1) };
}
