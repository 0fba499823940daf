import { execFileSync } from "node:child_process";
import path from "node:path";

import { expect, FIXTURES, ROOT, test } from "./harness";
import { setting } from "./harness/site";
import { lastCall, recordCalls } from "./harness/timeline";
import { recordTurns, takeTurns } from "./harness/webgpu";
import { openTiny, setBudget } from "./pages/model";

const TOKENS = 6;

/** The tiny model has three blocks, so MemVR must watch from the first. */
function onCommandLine(method: string, cache: string): { id: number; entropy: number }[] {
  const flags = [`--method=${method}`, `--max-tokens=${TOKENS}`, `--model=${path.join(FIXTURES, "tiny-model")}`];
  if (method === "memvr") flags.push("--set=first_block=0");
  const command = ["caption", path.join(ROOT, "www/gallery/coffee.jpg"), "--json", ...flags];
  const json = execFileSync(setting("DOUBLETAKE_CLI"), command, { env: { DOUBLETAKE_CACHE: cache } });
  return (JSON.parse(json.toString()) as { tokens: { id: number; entropy: number }[] }).tokens;
}

for (const device of ["cpu", "gpu"]) {
  test.describe(() => {
    test.use({ webgpu: device === "gpu" });

    test(`each base decoder gives the command line's answer on the ${device}`, async ({ page, site }, info) => {
      await recordCalls(page);
      if (device === "gpu") recordTurns(site);
      const explore = await openTiny(page, site, { device });
      await setBudget(explore, TOKENS);
      await explore.describe({ download: true });

      for (const method of ["lead", "vcd", "sid", "dola", "memvr"]) {
        await explore.setMethod(method);
        if (method === "memvr") await explore.setMore("First watched block", 0);
        await explore.describe();
        const { tokens } = await lastCall(page, "Caption");
        const expected = onCommandLine(method, info.outputPath("cache"));
        expect(tokens, method).toHaveLength(TOKENS);
        // The GPU rounds otherwise, and a near tie may soon send it another way.
        for (const [at, token] of expected.slice(0, device === "gpu" ? 2 : TOKENS).entries()) {
          expect(tokens[at].id, method).toBe(token.id);
          expect(tokens[at].entropy, method).toBeCloseTo(token.entropy, device === "gpu" ? 1 : 6);
        }
        if (device === "gpu")
          expect((await takeTurns(page)).at(-1), method).toMatchObject({ buffers: 0, bindGroups: 0 });
      }
    });
  });
}
