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

/** A provider name that is free: `wanted`, numbered if another address has it. */
export function freeName(
  wanted: string,
  address: string,
  providers: { id: string; baseUrl: string }[],
): string {
  const others = providers.filter(({ baseUrl }) => baseUrl !== address.replace(/\/+$/, ""));
  const taken = new Set(others.map(({ id }) => id));
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}-${number}`;
  return name;
}
