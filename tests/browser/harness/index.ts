import { test as base, expect } from "@playwright/test";

import { INSECURE_HOST, withBrowser } from "./browser";
import { Site } from "./site";

export { expect };
export { FIXTURES, REAL_MODEL, ROOT, type Site, TINY_MODEL } from "./site";

interface Fixtures {
  /** Whether the host sends the headers that threads need. */
  isolationHeaders: boolean;
  webgpu: boolean;
  site: Site;
}

/** Each test has its own browser profile and servers, and fails if anything is asked of another host. */
export const test = base.extend<Fixtures>({
  isolationHeaders: [true, { option: true }],
  webgpu: [false, { option: true }],

  site: async ({ isolationHeaders }, use) => {
    const site = await new Site(isolationHeaders).start();
    await use(site);
    site.stop();
  },

  context: async ({ site, webgpu, viewport, colorScheme, hasTouch, permissions, serviceWorkers }, use) => {
    await withBrowser({ webgpu, viewport, colorScheme, hasTouch, permissions, serviceWorkers }, async (context) => {
      const origins = [site.host.origin, site.hub.origin, site.host.origin.replace("127.0.0.1", INSECURE_HOST)];
      const elsewhere: string[] = [];
      context.on("request", (request) => {
        const url = new URL(request.url());
        if (url.protocol.startsWith("http") && !origins.includes(url.origin)) elsewhere.push(url.href);
      });
      await use(context);
      expect(elsewhere, "requests to other hosts").toEqual([]);
    });
  },

  page: async ({ context }, use, info) => {
    const page = context.pages()[0];
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await use(page);
    if (info.status !== info.expectedStatus) await page.screenshot({ path: info.outputPath("failure.png") });
    expect(errors, "uncaught errors").toEqual([]);
  },
});
