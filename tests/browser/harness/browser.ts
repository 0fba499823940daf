import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

import { type BrowserContext, type BrowserContextOptions, chromium } from "@playwright/test";

/** A name for this machine that Chromium does not trust as it does 127.0.0.1: plain HTTP on a local network. */
export const INSECURE_HOST = "classroom.test";

export interface LaunchOptions extends BrowserContextOptions {
  /** Offers WebGPU, if need be on a software adapter. */
  webgpu?: boolean;
}

/** Runs `body` in Chromium with a new profile on disk: a private window could not store the model. */
export async function withBrowser<T>(
  { webgpu, ...options }: LaunchOptions,
  body: (context: BrowserContext) => Promise<T>,
): Promise<T> {
  const profile = mkdtempSync(path.join(tmpdir(), "doubletake-"));
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: process.env.CHROME,
    args: [
      "--disable-quic",
      `--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1`,
      ...(webgpu ? ["--enable-unsafe-webgpu", "--disable-gpu-watchdog"] : []),
    ],
    ...options,
  });
  context.setDefaultTimeout(60_000);
  try {
    return await body(context);
  } finally {
    await context.close();
    rmSync(profile, { recursive: true, maxRetries: 5 });
  }
}
