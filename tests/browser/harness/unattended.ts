import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";

import { chromium } from "@playwright/test";

import { DIST, setting, type Site } from "./site";

/** Firefox offers WebGPU on any adapter, asks nothing of its maker's hosts, and shows no greeting. */
const FIREFOX_PREFERENCES = {
  "dom.webgpu.enabled": true,
  "gfx.webgpu.ignore-blocklist": true,
  "network.dns.disabled": true,
  "browser.aboutwelcome.enabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "termsofuse.bypassNotification": true,
};

/** For each browser, the command that opens an address with a new profile. */
const COMMANDS = {
  Chromium: (profile: string) => [
    process.env.CHROME ?? chromium.executablePath(),
    ...["--headless", "--remote-debugging-port=0", "--disable-quic", `--user-data-dir=${profile}`],
    ...["--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ],
  Firefox: (profile: string) => {
    const lines = Object.entries(FIREFOX_PREFERENCES).map(([name, on]) => `user_pref("${name}", ${String(on)});\n`);
    writeFileSync(path.join(profile, "user.js"), lines.join(""));
    return [setting("FIREFOX"), "--headless", "--no-remote", "--profile", profile];
  },
  WebKit: () => ["xvfb-run", "--auto-servernum", setting("WEBKIT")],
};

export type Browser = keyof typeof COMMANDS;
export type Visitor = ReturnType<typeof visitor>;

export interface Errand<T> {
  url: string;
  /** What the visitor's `dropPhoto` drops. */
  photo?: Buffer;
  /** It is sent to the page as text, so it can use nothing around it. */
  script: (visitor: Visitor) => Promise<T>;
  /** Called at the end, while the browser is still open. */
  inspect?: (profile: string) => void;
}

/**
 * Has the page drive itself in a stock browser, and gives the script's result. Playwright drives
 * only its own builds of Firefox and WebKit, and under it a tab keeps copies of its downloads.
 */
export async function unattended<T>(browser: Browser, site: Site, errand: Errand<T>): Promise<T> {
  const report = new Promise<string>((resolve) => {
    site.host.fault = (request, response) => {
      const name = request.url?.split("/").at(-1);
      if (name === "isolate.js") {
        const start = `void (${carryOut.toString()})(${errand.script.toString()}, (${visitor.toString()})());`;
        response.writeHead(200, { "Content-Type": "text/javascript" });
        response.end(readFileSync(path.join(DIST, name), "utf8") + start);
      }
      if (name === "photo") response.end(errand.photo);
      if (name === "report") resolve(text(request));
      return response.headersSent || name === "report";
    };
  });
  const profile = mkdtempSync(path.join(tmpdir(), "doubletake-"));
  const [program, ...options] = COMMANDS[browser](profile);
  const env = { ...process.env, HOME: profile, XDG_DATA_HOME: profile, XDG_CACHE_HOME: profile };
  const child = spawn(program, [...options, errand.url], { env, detached: true, stdio: ["ignore", "ignore", "pipe"] });
  // Its helper processes share this pipe, so it closes when the last of them has left the profile.
  const closed = Promise.all([text(child.stderr), once(child, "close")]);
  const left = closed.then(([log]) => JSON.stringify({ error: `it closed early: ${log}` }));
  try {
    const { result, error } = JSON.parse(await Promise.race([report, left])) as { result: T; error?: string };
    if (error !== undefined) throw new Error(`${browser}: ${error}`);
    errand.inspect?.(profile);
    return result;
  } finally {
    if (child.pid !== undefined && child.exitCode === null) process.kill(-child.pid);
    await closed;
    rmSync(profile, { recursive: true, maxRetries: 10 });
  }
}

/** Runs in the page. */
async function carryOut(script: (visitor: Visitor) => Promise<unknown>, visitor: Visitor): Promise<void> {
  const outcome = await script(visitor).then(
    (result) => ({ result }),
    (error: unknown) => ({ error: String(error) }),
  );
  await fetch("report", { method: "POST", body: JSON.stringify(outcome) });
}

/** Runs in the page. Each wait fails if the page shows an error. */
function visitor() {
  const find = async (selector: string, words = "") => {
    for (const deadline = Date.now() + 180_000; Date.now() < deadline;) {
      const alert = document.querySelector("[role=alert]");
      if (alert) throw new Error(alert.textContent);
      const all = [...document.querySelectorAll<HTMLElement>(selector)];
      const found = all.find((each) => each.textContent.includes(words));
      if (found) return found;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    throw new Error(`no ${selector} ${words} in: ${document.body.innerText}`);
  };
  const click = async (selector: string, words = "") => {
    (await find(selector, words)).click();
  };
  const dropPhoto = async () => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([await (await fetch("photo")).blob()], "photo"));
    document.body.dispatchEvent(new DragEvent("drop", { bubbles: true, cancelable: true, dataTransfer }));
  };
  /** For an address with `load=1`. */
  const download = async () => {
    await click("dialog[open] button", "Download");
    await find(".device.ready");
  };
  /** Waits for a live run that has just been asked for, and for its score. */
  const run = async () => {
    await find("button.run", "Stop");
    await find(".answer[aria-busy=false]");
  };
  return { find, click, dropPhoto, download, run };
}
