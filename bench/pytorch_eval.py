"""Times PyTorch in f32 as it captions a folder of pictures in batches: the baseline for `doubletake eval`.

The time covers reading, resizing, encoding and greedy decoding, but not loading the model.
"""

import argparse
import json
import time
from pathlib import Path

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

PROMPT = "Describe this image in detail."


def read_tile(path: Path) -> Image.Image:
    return Image.open(path).convert("RGB").resize((512, 512), Image.Resampling.LANCZOS)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a folder of pictures")
    parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct", help="a hub name or a folder")
    parser.add_argument("--limit", type=int, help="caption only the first pictures, by name")
    parser.add_argument("--batch", type=int, default=64)
    parser.add_argument("--max-tokens", type=int, default=128)
    return parser.parse_args()


@torch.inference_mode()
def main() -> None:
    arguments = parse_arguments()
    suffixes = Image.registered_extensions()
    paths = sorted(path for path in arguments.images.iterdir() if path.suffix.lower() in suffixes)[: arguments.limit]
    if not paths:
        raise SystemExit(f"{arguments.images} holds no pictures")
    processor = AutoProcessor.from_pretrained(arguments.model, do_image_splitting=False, size={"longest_edge": 512})
    model = AutoModelForImageTextToText.from_pretrained(arguments.model, dtype=torch.float32)
    turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": PROMPT}]}
    chat = processor.apply_chat_template([turn], add_generation_prompt=True)

    texts: list[str] = []
    start = time.perf_counter()
    for first in range(0, len(paths), arguments.batch):
        tiles = [[read_tile(path)] for path in paths[first : first + arguments.batch]]
        inputs = processor(text=[chat] * len(tiles), images=tiles, return_tensors="pt")
        ids = model.generate(**inputs, max_new_tokens=arguments.max_tokens, do_sample=False)
        texts += processor.batch_decode(ids[:, inputs.input_ids.shape[1] :], skip_special_tokens=True)
    seconds = time.perf_counter() - start

    report = {
        "threads": torch.get_num_threads(),
        "seconds": seconds,
        "seconds_per_picture": seconds / len(paths),
        "items": [{"image": path.name, "text": text.strip()} for path, text in zip(paths, texts, strict=True)],
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
