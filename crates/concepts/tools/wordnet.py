"""Reads the WordNet 3.0 database files, as Debian's wordnet-base installs them."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
PART_OF_SENSE_KEY = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
# The usage domains of disparagement, ethnic slurs and obscenity.
OFFENSIVE = {"06717170", "06718862", "07124340"}

Key = tuple[str, str]
"""A part of speech, with a word or with a synset's offset."""


@dataclass(frozen=True)
class Synset:
    topic: int
    """The number of the lexicographer's file: 5 is animals, 6 artifacts and so on."""
    words: tuple[str, ...]
    parents: tuple[Key, ...]
    """Hypernyms; for a satellite adjective, the head of its cluster."""
    offensive: bool


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.synsets: dict[Key, Synset] = {}
        self.senses: dict[Key, list[Key]] = {}
        self.counts: dict[Key, dict[int, int]] = defaultdict(dict)
        self.irregular: dict[Key, str] = {}
        for part, name in PARTS.items():
            for fields in rows(folder / f"data.{name}"):
                self.synsets[part, fields[0]] = synset(part, fields)
            for fields in rows(folder / f"index.{name}"):
                offsets = fields[-int(fields[2]) :]
                self.senses[part, spaced(fields[0])] = [(part, o) for o in offsets]
            for fields in rows(folder / f"{name}.exc"):
                self.irregular[part, spaced(fields[0])] = spaced(fields[1])
        for key, rank, count in rows(folder / "cntlist.rev"):
            word, code = key.split("%")
            self.counts[PART_OF_SENSE_KEY[code[0]], spaced(word)][int(rank)] = int(count)
        header = (folder / "data.noun").read_text().splitlines()[:29]
        self.licence = "".join(line[5:].rstrip() + "\n" for line in header)

    def common_senses(self, part: str, word: str) -> list[tuple[Key, int, int]]:
        """Each sense in which the word is no name or slur, with its rank and its count."""
        return [
            (key, rank, self.counts[part, word].get(rank, 0))
            for rank, key in enumerate(self.senses.get((part, word), []), 1)
            if (part != "n" or word in self.synsets[key].words) and not self.synsets[key].offensive
        ]

    def sense_under(self, noun: str, ancestor: str) -> Key:
        def is_under(key: Key) -> bool:
            found = self.synsets[key]
            return ancestor in found.words or any(map(is_under, found.parents))

        for key in filter(is_under, self.senses["n", noun]):
            return key
        raise ValueError(f"WordNet has no sense of {noun!r} under {ancestor!r}")

    def singular(self, word: str) -> str:
        if ("n", word) in self.irregular:
            return self.irregular["n", word]
        for ending, base in (("ies", "y"), ("men", "man"), ("s", ""), ("es", "")):
            stem = word.removesuffix(ending) + base
            if word.endswith(ending) and not word.endswith("ss") and ("n", stem) in self.senses:
                return stem
        return word


def rows(path: Path) -> list[list[str]]:
    lines = path.read_text().splitlines()
    return [line.split(" | ")[0].split() for line in lines if not line.startswith(" ")]


def spaced(word: str) -> str:
    return word.split("(")[0].replace("_", " ")


def synset(part: str, fields: list[str]) -> Synset:
    end = 4 + 2 * int(fields[3], 16)
    pointers = [fields[end + 1 + 4 * i :][:2] for i in range(int(fields[end]))]
    upward = "&" if fields[2] == "s" else "@"
    return Synset(
        topic=int(fields[1]),
        words=tuple(spaced(word) for word in fields[4:end:2]),
        parents=tuple((part, offset) for symbol, offset in pointers if symbol == upward),
        offensive=any(symbol == ";u" and offset in OFFENSIVE for symbol, offset in pointers),
    )
