import { createHash } from "node:crypto";

import type { NamedFile } from "./explore";

/** Writes a run by hand, so that a test knows exactly what the page should show. A word is a token. */
export class Script {
  private readonly events: object[] = [];
  private kept = 0;
  private steps = 0;

  constructor(private readonly tau = 0.3) {}

  say(text: string): this {
    for (const word of text.match(/ ?[^ .]+|\./g) ?? []) {
      const bytes = [...Buffer.from(word)];
      const alternatives = [
        { id: 7, bytes, probability: 0.5 },
        { id: 8, bytes: [...Buffer.from(" other")], probability: 0.25 },
      ];
      const attention = Array.from({ length: 64 }, (_, cell) => (cell === this.steps % 64 ? 255 : 0));
      const detail = { rule: "likeliest", rank: 1, probability: 0.5, alternatives, attention };
      this.events.push({ token: { id: 7, bytes, entropy: (word.length % 8) / 2, detail } });
      this.kept++;
      this.steps++;
    }
    return this;
  }

  /** A phrase and its check. One above τ is taken back. */
  phrase(text: string, un: number): this {
    const start = this.kept;
    this.say(text);
    const curve = Array<number>(this.kept - start).fill(un);
    this.events.push({ check: { start, curve, outcome: un > this.tau ? "doubted" : "passed" } });
    if (un > this.tau) {
      const rewind = { to: start, fork: start, reason: "phrase", attempt: 1, temperature: 0, next_temperature: 0.1 };
      this.events.push({ rewind });
      this.kept = start;
    }
    return this;
  }

  /** The run file, on the gallery's picture of a cup of coffee. */
  file(prompt = "Describe this image in detail.", ending = "finished"): NamedFile {
    const hash = "0123456789abcdef";
    const run = {
      picture: { gallery: { id: "coffee", hash } },
      source: { model: "Scripted", model_hash: hash, verifier_hash: hash, device: "cpu", precision: "f32" },
      settings: { prompt, method: "reverse", values: { tau: this.tau }, seed: 0, max_tokens: 1024 },
      events: [...this.events, { end: { reason: ending, decoder_steps: this.steps } }],
      reference: null,
      score: null,
    };
    const checksum = createHash("sha256").update(JSON.stringify(run)).digest("hex").slice(0, 16);
    const buffer = Buffer.from(JSON.stringify({ format: "doubletake-run", version: 1, checksum, run }));
    return { name: "scripted.json", mimeType: "application/json", buffer };
  }
}

/** "A cup stands beside a spoon on a table.", in which "a dog" is taken back. */
export function mended(): Script {
  const script = new Script().phrase("A cup", 0.02).say(" stands beside");
  return script.phrase(" a dog", 0.87).phrase(" a spoon", 0.2).say(" on").phrase(" a table", 0.05).say(".");
}

/** 1,024 kept tokens, and 50 rewinds. */
export function long(): Script {
  const script = new Script();
  for (let sentence = 0; sentence < 128; sentence++) {
    script.phrase(" A cup", 0.02).say(" stands right beside");
    if (sentence < 50) script.phrase(" a dog", 0.87);
    script.phrase(" a spoon", 0.2).say(".");
  }
  return script;
}
