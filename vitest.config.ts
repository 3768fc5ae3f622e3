import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      { test: { name: "quick", include: ["test/**/*.test.ts"], exclude: ["test/peers/**"], testTimeout: 120_000 } },
      // Peer tests share ports, ptys and the machine's cores, so they take turns.
      {
        test: {
          name: "peers",
          include: ["test/peers/**/*.test.ts"],
          testTimeout: 900_000,
          hookTimeout: 120_000,
          fileParallelism: false,
        },
      },
    ],
  },
});
