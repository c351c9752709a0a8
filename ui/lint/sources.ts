const found = import.meta.glob<string>("../src/**/*.{ts,tsx}", {
  eager: true,
  query: "?raw",
  import: "default",
});

/** The text of each source file, by its path in `src`. */
export const sources = Object.fromEntries(
  Object.entries(found).map(([path, source]) => [path.replace("../src/", ""), source]),
);
