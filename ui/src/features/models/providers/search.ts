import type { AgentInfo, ModelInfo } from "../../../host/generated";

/** One provider can list hundreds; the rest are found by typing. */
const MAX_ROWS = 60;

export interface Found {
  provider: string;
  models: ModelInfo[];
  more: number;
}

/** The models that hold every word, by provider. `current` leads, and the rest keep their order. */
export function findModels(all: ModelInfo[], query: string, current?: string | null): Found[] {
  const words = query.toLowerCase().split(/\s+/);
  const found = all
    .filter(({ id, name }) => words.every((word) => `${id} ${name}`.toLowerCase().includes(word)))
    .sort((a, b) => Number(b.id === current) - Number(a.id === current));
  const providers = providersOf(found);
  const limit = Math.max(3, Math.floor(MAX_ROWS / providers.length));
  return providers.map((provider) => {
    const own = found.filter((model) => model.provider === provider);
    return { provider, models: own.slice(0, limit), more: Math.max(0, own.length - limit) };
  });
}

export function findAgents(all: AgentInfo[], query: string): AgentInfo[] {
  const words = query.toLowerCase().split(/\s+/);
  return all.filter(({ id, title }) =>
    words.every((word) => `${id} ${title}`.toLowerCase().includes(word)),
  );
}

/** What `query` could name that no list has. A model's own name may hold slashes too. */
export function unlistedModels(all: ModelInfo[], query: string): string[] {
  const name = query.trim();
  if (name === "" || name.endsWith("/") || /\s/.test(name)) return [];
  const ids = providersOf(all).map((provider) =>
    name.startsWith(`${provider}/`) ? name : `${provider}/${name}`,
  );
  return ids
    .filter((id) => !all.some((model) => model.id === id))
    .sort((a, b) => Number(b === name) - Number(a === name));
}

const providersOf = (models: ModelInfo[]) => [...new Set(models.map(({ provider }) => provider))];
