// Times HalFscore in the built page, on the published captions: made-up text has too few distinct words.
// docs/evaluate.md has the command and the figures.

import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

import { expect, test } from "../harness";
import { EvaluatePage, jsonLines } from "../pages/evaluate";

const FOLDER = process.env.DOUBLETAKE_HALFSCORE ?? "";

interface Line {
  image: string;
  caption: string | string[];
}

/** Every model's captions in turn, each with its reference. */
function readPairs(): [string, string][] {
  const read = (name: string) => readFileSync(path.join(FOLDER, name), "utf8");
  const text = ({ caption }: Line) => [caption].flat().join(" ");
  const references = new Map((JSON.parse(read("annotation.json")) as Line[]).map((line) => [line.image, text(line)]));
  const files = readdirSync(FOLDER).filter((name) => name.endsWith(".jsonl"));
  const lines = files.flatMap((name) => read(name).trim().split("\n")).map((line) => JSON.parse(line) as Line);
  return lines.map((line) => [text(line), references.get(line.image) ?? ""]);
}

test.skip(!FOLDER, "timings need HalFscore's files and an idle machine");

test("a 200-word pair", async ({ page, site }) => {
  const view = await new EvaluatePage(page, site).open("");
  await view.pressAndDownload("Score");
  await expect(view.halfScore).toBeVisible({ timeout: 120_000 });
  const fitting = readPairs().filter((pair) => pair.every((text) => Math.abs(text.split(/\s+/).length - 200) <= 25));
  const medianMs = async (pairs: string[][]) => {
    const times: number[] = [];
    for (const pair of pairs) times.push(await view.button("Score").evaluate(timeUntilShown, pair));
    return Math.round(times.toSorted((a, b) => a - b)[pairs.length >> 1]);
  };
  const [first, next] = [fitting.slice(0, 5), fitting.slice(5, 20)];
  // Only a term's first sight costs a pass of the text encoder.
  const figures = { first: await medianMs(first), next: await medianMs(next), again: await medianMs(next) };
  console.log("ms:", figures);
});

for (const count of [1000, 10_000]) {
  test(`${count} pairs`, async ({ page, site }) => {
    const pairs = readPairs();
    const file = (name: string, side: number) =>
      jsonLines(
        name,
        Array.from({ length: count }, (_, image) => ({ image, caption: pairs[image % pairs.length][side] })),
      );
    const view = await new EvaluatePage(page, site).open("/files");
    await view.give("Captions", file("captions.jsonl", 0));
    await view.give("References", file("references.jsonl", 1));
    await view.pressAndDownload("Score the files");
    const start = performance.now();
    await view.ranks.waitFor({ timeout: 0 });
    console.log(`${count} pairs, s:`, ((performance.now() - start) / 1000).toFixed(1));
  });
}

/** Runs in the page: enters the texts, and gives the milliseconds from the click until the caption is lit. */
async function timeUntilShown(button: HTMLElement, texts: string[]): Promise<number> {
  const fields = document.querySelectorAll<HTMLTextAreaElement>("#evaluate textarea");
  texts.forEach((text, index) => {
    fields[index].value = text;
    fields[index].dispatchEvent(new Event("input", { bubbles: true }));
  });
  const start = performance.now();
  button.click();
  while (document.querySelector("#evaluate .lit-text")?.textContent !== fields[0].value) {
    await new Promise(requestAnimationFrame);
  }
  return performance.now() - start;
}
