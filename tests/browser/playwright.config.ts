import { defineConfig } from "@playwright/test";

export default defineConfig({
  outputDir: "../results",
  // A test with the model uses every core.
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  projects: [
    { name: "behaviours", testMatch: "*.spec.ts" },
    { name: "bench", testMatch: "*.bench.ts", timeout: 1_800_000 },
  ],
});
