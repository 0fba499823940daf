"""Measures how well `doubletake score` agrees with people, and with the paper's GPT-4o judge.

    python bench/agreement.py DATA [--doubletake PATH] [--counting strict]

DATA holds flickr8k/, thumb/, hat/ and halfscore/ (see docs/scoring.md). Each set is split by the
CRC-32 of the image's name. The scorer's thresholds were chosen on the even half.
"""

import argparse
import json
import subprocess
import tempfile
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import correlation, mean
from typing import Any

Json = Any

# Precision, recall and F as the PerturboLLaVA paper reports them.
PAPER = {
    "Ovis1.6-Gemma2-9B": (61.5, 50.3, 55.4),
    "Qwen2-VL-7B-Instruct": (60.8, 50.0, 54.9),
    "llava-onevision-qwen2-7b-ov": (61.3, 48.3, 54.1),
    "InternVL2-8B": (60.6, 48.6, 53.9),
    "Idefics3-8B-Llama3": (59.7, 48.2, 53.3),
    "PerturboLLaVA": (59.5, 46.5, 52.2),
    "MiniCPM-V-2_6": (57.3, 47.8, 52.1),
}
HALVES = {"tuning half": {0}, "other half": {1}, "whole": {0, 1}}


@dataclass
class Case:
    image: str
    caption: str
    references: list[str]
    judgement: float


def half(image: str) -> int:
    return zlib.crc32(image.encode()) % 2


def read(path: Path) -> Json:
    return json.loads(path.read_text(encoding="utf-8"))


def read_lines(path: Path) -> list[Json]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def flickr(data: Path) -> list[Case]:
    """One case for each expert's rating."""
    return [
        Case(image, rated["caption"], entry["ground_truth"], rated["rating"])
        for image, entry in read(data / "flickr8k/flickr8k.json").items()
        for rated in entry["human_judgement"]
    ]


def thumb(data: Path) -> list[Case]:
    references = {entry["seg_id"]: entry["refs"] for entry in read_lines(data / "thumb/mscoco_references.json")}
    return [
        Case(row["seg_id"], row["hyp"], references[row["seg_id"]], row["human_score"])
        for row in read_lines(data / "thumb/mscoco_THumB-1.0.jsonl")
        if row["SYS"] != "Human"
    ]


def hat(data: Path) -> list[Case]:
    return [
        Case(row["image_path"], row["caption"], row["references"], row["contains_hallucination"])
        for row in read(data / "hat/hat.json")
    ]


def kendall_c(scores: Sequence[float], ratings: Sequence[float]) -> float:
    levels = sorted(set(ratings))
    pairs = list(zip(scores, ratings, strict=True))
    surplus = 0
    for level in levels:
        lower = sorted(score for score, rating in pairs if rating < level)
        for score in (score for score, rating in pairs if rating == level):
            surplus += bisect_left(lower, score) - (len(lower) - bisect_right(lower, score))
    return 2 * surplus * len(levels) / (len(pairs) ** 2 * (len(levels) - 1))


def average_precision_of_low(scores: Sequence[float], labels: Sequence[float]) -> float:
    """Equal scores are flagged together."""
    pairs = list(zip(scores, labels, strict=True))
    return mean(
        mean(float(label) for score, label in pairs if score <= threshold) for threshold, positive in pairs if positive
    )


def score(program: list[str], systems: Iterable[Path], references: list[Json], *flags: str) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "references.json")
        path.write_text(json.dumps(references))
        command = [*program, *map(str, systems), "--refs", str(path), "--json", *flags]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if result.returncode:
        raise SystemExit(result.stderr)
    return json.loads(result.stdout)


def agreement(
    program: list[str],
    cases: list[Case],
    measure: str,
    statistic: Callable[[Sequence[float], Sequence[float]], float],
) -> list[str]:
    distinct = list(dict.fromkeys((case.image, case.caption) for case in cases))
    by_image = {case.image: case.references for case in cases}
    references = [{"image": image, "references": texts} for image, texts in by_image.items()]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "captions.json")
        path.write_text(json.dumps([{"image": image, "caption": text} for image, text in distinct]))
        items = dict(zip(distinct, score(program, [path], references)["items"], strict=True))
    figures = []
    for halves in HALVES.values():
        chosen = [case for case in cases if half(case.image) in halves]
        scores = [items[case.image, case.caption][measure] for case in chosen]
        figures.append(f"{statistic(scores, [case.judgement for case in chosen]):.3f}")
    return figures


def paper(program: list[str], data: Path, halves: set[int]) -> str:
    """The mean gap in precision and in recall, and Spearman's correlation on F."""
    references = read(data / "halfscore/annotation.json")
    chosen = [entry for entry in references if half(entry["image"]) in halves]
    files = [data / f"halfscore/{model}.jsonl" for model in PAPER]
    systems = score(program, files, chosen, "--missing-as-empty")["systems"]
    ours = [[100 * system[key] for system in systems] for key in ("precision", "recall", "f")]
    theirs = list(zip(*PAPER.values(), strict=True))
    gaps = [mean(abs(a - b) for a, b in zip(ours[k], theirs[k], strict=True)) for k in (0, 1)]
    ranks = [[sorted(f).index(value) for value in f] for f in (ours[2], theirs[2])]
    return f"{gaps[0]:.1f}, {gaps[1]:.1f}; {correlation(*ranks):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--doubletake", default="doubletake")
    parser.add_argument("--counting", default="published")
    arguments = parser.parse_args()
    program, data = [arguments.doubletake, "score", "--counting", arguments.counting], arguments.data

    def show(name: str, cells: Iterable[str]) -> None:
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    show("", HALVES)
    show("Flickr8k-Expert", agreement(program, flickr(data), "f", kendall_c))
    show("THumB", agreement(program, thumb(data), "f", correlation))
    show("HAT", agreement(program, hat(data), "precision", average_precision_of_low))
    show("The paper's models", (paper(program, data, halves) for halves in HALVES.values()))


if __name__ == "__main__":
    main()
