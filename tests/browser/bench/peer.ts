import { execFile } from "node:child_process";
import { promisify } from "node:util";

export interface PeerFigures {
  load_s: number;
  first_token_s: number;
  tokens_per_s: number;
  caption_s: number;
}

interface Line {
  error?: string;
  load_s?: number;
  ttft_s?: number;
  tok_s?: number;
}

/** Runs the peer's own benchmark, and takes its second run, as its README asks. */
export async function timePeer(folder: string, threads: number, tokens: number): Promise<PeerFigures> {
  const options = JSON.stringify({ engine: "ort", vision: "int8", decoder: "int8", threads, tokens, runs: 2 });
  const { stdout } = await promisify(execFile)(process.execPath, ["bench.mjs", options], { cwd: folder });
  const lines = stdout.split("\n").filter((line) => line.startsWith("{"));
  const { error, load_s, ttft_s, tok_s } = Object.assign({}, ...lines.map((line) => JSON.parse(line) as Line)) as Line;
  if (error !== undefined || !load_s || !ttft_s || !tok_s) throw new Error(`the peer failed: ${error ?? stdout}`);
  return { load_s, first_token_s: ttft_s, tokens_per_s: tok_s, caption_s: ttft_s + (tokens - 1) / tok_s };
}
