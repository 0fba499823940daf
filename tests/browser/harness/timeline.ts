import type { Page } from "@playwright/test";

interface Token {
  id: number;
  entropy: number;
}

/** One call from the page to a worker. Times are the page's, in seconds. */
export interface Call {
  name: string;
  /** "cpu" or "gpu". */
  device: string;
  /** When its worker was started. */
  spawned: number;
  sent: number;
  done?: number;
  tokens: (Token & { at: number })[];
}

declare global {
  interface Window {
    calls: Call[];
  }
}

interface Reply {
  Progress?: [number, { Event?: { token?: Token } }];
  Done?: [number, unknown];
}

/** Records what passes between the page and its workers, from the next navigation on. */
export async function recordCalls(page: Page): Promise<void> {
  await page.addInitScript(() => {
    window.calls = [];
    const now = () => performance.now() / 1000;
    window.Worker = class extends Worker {
      constructor(url: string | URL, options?: WorkerOptions) {
        super(url, options);
        const device = new URL(url, location.href).searchParams.get("device") ?? "";
        const [spawned, byId, post] = [now(), new Map<number, Call>(), this.postMessage.bind(this)];
        this.postMessage = (message: unknown, transfer: unknown) => {
          const sent = Array.isArray(message) ? (JSON.parse(message[0] as string) as { Call?: [number, object] }) : {};
          if (sent.Call) {
            const request = sent.Call[1];
            const call = { name: Object.keys(request)[0], device, spawned, sent: now(), tokens: [] };
            byId.set(sent.Call[0], call);
            window.calls.push(call);
          }
          post(message, transfer as Transferable[]);
        };
        this.addEventListener("message", ({ data }: MessageEvent<unknown>) => {
          const { Progress, Done } = typeof data === "string" ? (JSON.parse(data) as Reply) : ({} as Reply);
          const call = byId.get((Progress ?? Done)?.[0] ?? -1);
          const token = Progress?.[1].Event?.token;
          if (call && token) call.tokens.push({ id: token.id, entropy: token.entropy, at: now() });
          if (call && Done) call.done = now();
        });
      }
    };
  });
}

export async function calls(page: Page, name: string): Promise<Call[]> {
  return (await page.evaluate(() => window.calls)).filter((call) => call.name === name);
}

export async function lastCall(page: Page, name: string): Promise<Call> {
  const call = (await calls(page, name)).at(-1);
  if (!call) throw new Error(`the page has made no ${name} call`);
  return call;
}
