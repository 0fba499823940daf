import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";

import { expect, FIXTURES, test } from "./harness";
import { setting } from "./harness/site";
import { lastCall, recordCalls } from "./harness/timeline";
import { recordTurns, takeTurns } from "./harness/webgpu";
import { openTiny, setBudget } from "./pages/model";

const METHODS = ["lead", "vcd", "sid", "dola", "memvr"];
const TOKENS = 6;

function verdicts(links: string[], folder: string): string[] {
  const file = path.join(folder, "links.txt");
  writeFileSync(file, links.join("\n"));
  const env = {
    DOUBLETAKE_CACHE: folder,
    DOUBLETAKE_TEXT_ENCODER: path.join(setting("DOUBLETAKE_TEST_MODELS"), "all-MiniLM-L6-v2"),
  };
  const command = ["link", "--check", file, "--json", "--model", path.join(FIXTURES, "tiny-model")];
  const json = execFileSync(setting("DOUBLETAKE_CLI"), command, { env }).toString();
  return (JSON.parse(json) as { items: { verdict: string }[] }).items.map((item) => item.verdict);
}

for (const device of ["cpu", "gpu"]) {
  test.describe(() => {
    test.use({ webgpu: device === "gpu" });

    test(`the command line reproduces each base decoder's run on the ${device}`, async ({ page, site }, info) => {
      await recordCalls(page);
      if (device === "gpu") recordTurns(site);
      const explore = await openTiny(page, site, { device });
      await setBudget(explore, TOKENS);
      await explore.describe({ download: true });

      const links = [];
      for (const method of METHODS) {
        await explore.setMethod(method);
        // The tiny model has three blocks.
        if (method === "memvr") await explore.setMore("First watched block", 0);
        await explore.describe();
        const call = await lastCall(page, "Caption");
        expect([call.device, call.tokens.length], method).toEqual([device, TOKENS]);
        if (device === "gpu") {
          expect((await takeTurns(page)).at(-1), method).toMatchObject({ buffers: 0, bindGroups: 0 });
        }
        links.push(page.url());
      }
      expect(new Set(links).size).toBe(METHODS.length);
      const verdict = expect.stringMatching(device === "gpu" ? /identical|consistent/ : /identical/) as unknown;
      expect(verdicts(links, info.outputPath())).toEqual(METHODS.map(() => verdict));
    });
  });
}
