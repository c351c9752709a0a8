import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    target: ["safari16", "chrome111"],
    // Small fonts would become data: addresses, which the content security policy refuses.
    assetsInlineLimit: 0,
    // The bundle is read from disk, so its size costs no download.
    chunkSizeWarningLimit: 1000,
  },
});
