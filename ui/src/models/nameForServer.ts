/** Suggests a provider's name: `https://api.mistral.ai/v1` gives `mistral`. */
export function nameForServer(address: string): string {
  let host: string;
  try {
    host = new URL(address).hostname;
  } catch {
    return "local";
  }
  const numeric = /^[\d.]+$|^\[/.test(host);
  return (!numeric && host.split(".").at(-2)) || "local";
}
