// Times HalFscore in the built page. docs/evaluate.md has the figures.

import { readFileSync } from "node:fs";
import path from "node:path";

import { expect, ROOT, test } from "./harness";
import { EvaluatePage, jsonLines } from "./pages/evaluate";

const WORDS = 200;
const gallery = JSON.parse(readFileSync(path.join(ROOT, "www/gallery/gallery.json"), "utf8")) as {
  reference: string;
}[];
const SENTENCES = gallery.flatMap(({ reference }) => reference.split(/(?<=\.) /));

let state = 1;
/** At least 200 words of the gallery's sentences, in an order that no other text has. */
function text(): string {
  let words: string[] = [];
  while (words.length < WORDS) {
    state = (state * 48271) % 2147483647;
    words = words.concat(SENTENCES[state % SENTENCES.length].split(" "));
  }
  return words.join(" ");
}

test.skip(!process.env.DOUBLETAKE_TIME_SCORING, "timings need an idle machine");

test("scoring a pair, and files of 1,000 and 10,000 pairs", async ({ page, site }) => {
  test.setTimeout(1_800_000);
  const view = await new EvaluatePage(page, site).open("");
  await view.pressAndDownload("Score");
  await expect(view.halfScore).toBeVisible({ timeout: 120_000 });
  const pairs: number[] = [];
  for (let round = 0; round < 15; round++) {
    await view.write(text(), text());
    pairs.push(await view.button("Score").evaluate(timeUntilScored));
  }
  console.log("pair_ms", pairs.map(Math.round).join(" "));
  expect(pairs.toSorted((a, b) => a - b)[7]).toBeLessThan(200);

  for (const count of [1000, 10_000]) {
    // A new page, so that the scorer has no vectors yet.
    await page.goto("about:blank");
    await view.open("/files");
    const file = (name: string) =>
      jsonLines(
        name,
        Array.from({ length: count }, (_, image) => ({ image, caption: text() })),
      );
    await view.give("Captions", file("captions.jsonl"));
    await view.give("References", file("references.jsonl"));
    const start = performance.now();
    await view.button("Score the files").click();
    await view.ranks.waitFor({ timeout: 0 });
    const seconds = (performance.now() - start) / 1000;
    console.log(`${count}_pairs_s`, seconds.toFixed(1));
    expect(seconds).toBeLessThan((60 * count) / 1000);
  }
});

/** Runs in the page: milliseconds from the click until the caption is shown lit. */
async function timeUntilScored(button: HTMLElement): Promise<number> {
  const caption = document.querySelector<HTMLTextAreaElement>("#evaluate textarea")?.value;
  const start = performance.now();
  button.click();
  while (document.querySelector("#evaluate .lit-text")?.textContent !== caption)
    await new Promise(requestAnimationFrame);
  return performance.now() - start;
}
