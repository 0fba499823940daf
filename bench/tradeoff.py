"""Plots CHAIR_i against coverage for runs named METHOD-THRESHOLD.jsonl, beside greedy cut short."""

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


def measure(run: Path, label: str, labels: list[str]) -> Point:
    command = ["doubletake", "score", str(run), "--json", *labels]
    result = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return 100 * result["coverage"], 100 * result["chair_i"], label


def cut_short(run: Path, share: float, folder: Path) -> Path:
    lines = []
    for item in map(json.loads, run.read_text().splitlines()):
        if "text" in item:
            words = item["text"].split(" ")
            text = " ".join(words[: round(share * len(words))])
            lines.append(json.dumps({"image": item["image"], "caption": text}))
    cut = folder / f"{share}.jsonl"
    cut.write_text("\n".join(lines))
    return cut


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
        parts.append(text(MARGIN + 8, y(0) - 62 + 17 * row, f"● {title}", "start", colour))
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
    labels = ["--instances", args.instances, "--refs", args.captions]

    series: dict[str, list[Point]] = {method: [] for method in SERIES}
    with tempfile.TemporaryDirectory() as folder:
        for share in SHARES:
            cut = cut_short(args.runs / "greedy.jsonl", share, Path(folder))
            series["greedy"].append(measure(cut, f"{share:.0%}", labels))
    for method, points in series.items():
        for run in args.runs.glob(f"{method}-*.jsonl"):
            points.append(measure(run, run.stem.removeprefix(f"{method}-"), labels))
    print(draw(series))


if __name__ == "__main__":
    main()
