import { defineConfig } from "vitest/config";

const files: Record<string, string[]> = {
  screenshots: [
    "screenshots.ts",
    "screens.e2e.ts",
    "browser.e2e.ts",
    "remote.e2e.ts",
    "tls.e2e.ts",
    "landing-*.e2e.ts",
    "undo.e2e.ts",
    "archive.e2e.ts",
    "drafts.e2e.ts",
    "going-back.e2e.ts",
    "two-windows.e2e.ts",
    "autopilot-*.e2e.ts",
    "attempts.e2e.ts",
    "inbox.e2e.ts",
    "waiting.e2e.ts",
    "forge.e2e.ts",
    "colleagues.e2e.ts",
    "claims.e2e.ts",
    "navigation.e2e.ts",
    "reading.e2e.ts",
    "formats.e2e.ts",
  ],
  forge: ["forge.e2e.ts"],
  installed: ["installed.ts", "journey.e2e.ts"],
  bench: ["bench/*.bench.ts"],
};

export default defineConfig(({ mode }) => ({
  test: {
    root: import.meta.dirname,
    include: files[mode] ?? ["**/*.e2e.ts"],
    globalSetup: mode === "bench" ? ["bench/report.ts"] : [],
    // A window is several processes; more than one at a time only starves a small machine.
    fileParallelism: false,
    testTimeout: mode === "bench" ? 1_800_000 : 180_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000 } },
  },
}));
