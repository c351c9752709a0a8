import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    target: ["safari16", "chrome111"],
    // Small fonts would become data: addresses, which the content security policy refuses.
    assetsInlineLimit: 0,
    // The window reads the bundle from disk, and a browser keeps it.
    chunkSizeWarningLimit: 1150,
    // One character past Latin-1 makes the engine keep, and read, two bytes for each.
    rolldownOptions: { output: { charset: "ascii" } },
  },
});
