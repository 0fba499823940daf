"""Plots CHAIR_i against coverage for runs named METHOD-THRESHOLD.jsonl, beside greedy cut short.

Only the pictures that every run has are counted.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

Point = tuple[float, float, str]  # coverage and CHAIR_i in per cent, and a label

SERIES = {
    "greedy": ("Greedy, cut to this share of its words", "#555555"),
    "entropy": ("Rewinding on entropy, by threshold", "#b36b00"),
    "random": ("Rewinding at random, by threshold", "#8a4fa3"),
    "reverse": ("Rewinding on the verifier, by τ", "#0b5c96"),
}
SHARES = [0.25, 0.5, 0.75, 1.0]
WIDTH, HEIGHT, MARGIN = 640, 400, 56


def read(run: Path) -> dict[str, str]:
    items = map(json.loads, run.read_text().splitlines())
    return {item["image"]: item["text"] for item in items if "text" in item}


def measure(captions: dict[str, str], label: str, instances: str, references: str) -> Point:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "captions.json"
        file.write_text(json.dumps(captions))
        labels = ["--instances", instances, "--refs", references]
        command = ["doubletake", "score", str(file), "--json", *labels]
        result = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return 100 * result["coverage"], 100 * result["chair_i"], label


def cut_short(text: str, share: float) -> str:
    words = text.split(" ")
    return " ".join(words[: round(share * len(words))])


def draw(series: dict[str, list[Point]]) -> str:
    points = [point for points in series.values() for point in points]
    left = int(min(point[0] for point in points) // 5 * 5)
    right = int(max(point[0] for point in points) // 5 * 5 + 5)
    top = int(max(point[1] for point in points) // 2 * 2 + 4)

    def x(coverage: float) -> float:
        return round(MARGIN + (coverage - left) / (right - left) * (WIDTH - 2 * MARGIN), 1)

    def y(chair: float) -> float:
        return round(HEIGHT - MARGIN - chair / top * (HEIGHT - MARGIN - 20), 1)

    def text(at_x: float, at_y: float, words: object, anchor: str, colour: str = "#222") -> str:
        return f'<text x="{at_x}" y="{at_y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for tick in range(0, top + 1, 2):
        parts.append(f'<path d="M{x(left)} {y(tick)}H{x(right)}" stroke="#e4e4e4"/>')
        parts.append(text(MARGIN - 8, y(tick) + 4, tick, "end"))
    parts += [text(x(tick), y(0) + 18, tick, "middle") for tick in range(left, right + 1, 5)]
    parts.append(text(WIDTH / 2, HEIGHT - 14, "Coverage, % (higher is better)", "middle"))
    name = text(-HEIGHT / 2, 18, "CHAIR_i, % (lower is better)", "middle")
    parts.append(f'<g transform="rotate(-90)">{name}</g>')
    for row, (method, (title, colour)) in enumerate(SERIES.items()):
        parts.append(text(WIDTH / 2, y(top) + 16 + 17 * row, f"● {title}", "start", colour))
        line = " ".join(f"{x(point[0])},{y(point[1])}" for point in sorted(series[method]))
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}"/>')
        for coverage, chair, label in series[method]:
            parts.append(f'<circle cx="{x(coverage)}" cy="{y(chair)}" r="4" fill="{colour}"/>')
            across, down = (36, 16) if method == "greedy" else (-7, -5)
            parts.append(text(x(coverage) + across, y(chair) + down, label, "end", colour))
    size = f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, help="a folder with greedy.jsonl and the other runs")
    parser.add_argument("--instances", required=True)
    parser.add_argument("--captions", required=True)
    args = parser.parse_args()

    runs = {run.stem: read(run) for run in sorted(args.runs.glob("*.jsonl"))}
    greedy = runs.pop("greedy")
    for share in SHARES:
        runs[f"greedy-{share:.0%}"] = {image: cut_short(text, share) for image, text in greedy.items()}
    images = sorted(set(greedy).intersection(*runs.values()))
    series: dict[str, list[Point]] = {method: [] for method in SERIES}
    for name, texts in runs.items():
        method, label = name.split("-", 1)
        captions = {image: texts[image] for image in images}
        series[method].append(measure(captions, label, args.instances, args.captions))
    print(draw(series))


if __name__ == "__main__":
    main()
