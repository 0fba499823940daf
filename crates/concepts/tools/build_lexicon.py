"""Writes data/generated from WordNet and from FACTUAL's training graphs.

    python build_lexicon.py /usr/share/wordnet DATA/factual/train.csv

WordNet supplies the words and their hierarchy. FACTUAL supplies how captions use them:
"sign" is a noun there, a "hot dog" is one thing, and a "brick wall" is a wall of brick.
"""

import argparse
import csv
import re
from collections import Counter, defaultdict
from pathlib import Path

from wordnet import Key, WordNet

OUT = Path(__file__).parent.parent / "data" / "generated"
WORD = re.compile(r"[a-z]{2,}(-[a-z]+)?|t-shirt")
PAIR = re.compile(r"[a-z]+ [a-z]+")

# How likely a caption is to mean a sense, by its topic. Absent topics cannot be seen.
TOPIC_WEIGHT = {3: 1.0, 5: 1.5, 6: 1.0, 8: 0.8, 13: 1.5, 17: 1.0, 18: 0.5, 20: 0.7, 27: 0.4}
# Topics that hold a few visible things: signs, crowds, parks, snow, circles.
MIXED_TOPICS = {10, 14, 15, 19, 25}

CHOSEN_SENSES = dict(
    entry.replace("_", " ").split(">")
    for line in (Path(__file__).parent / "senses.txt").read_text().splitlines()[1:]
    for entry in line.split()
)


# Kinds that a caption takes for granted and WordNet does not: (word, its ancestor, a further parent).
MORE_PARENTS = [("public transport", "conveyance", "vehicle"), ("plant", "organism", "vegetation")]


class Usage:
    """How often FACTUAL's graphs use a word in each role, and how they read two nouns in a row."""

    def __init__(self, path: Path, wordnet: WordNet) -> None:
        self.roles: Counter[Key] = Counter()
        self.joined: Counter[str] = Counter()
        self.split: Counter[str] = Counter()
        self.owned: Counter[str] = Counter()
        with path.open(newline="") as file:
            for row in csv.DictReader(file):
                self.add(row["caption"].lower(), row["scene_graph"].lower(), wordnet)

    def add(self, caption: str, graph: str, wordnet: WordNet) -> None:
        names: set[str] = set()
        for body in re.findall(r"\((.*?)\)", graph):
            fields = [field.strip() for field in body.split(",")]
            names.add(fields[0])
            if len(fields) == 3 and fields[1] == "is":
                self.roles["a", fields[2]] += 1
            elif len(fields) == 3 and fields[1]:
                names.add(fields[2])
                self.roles["v", fields[1].split()[0]] += 1
        for name in filter(lambda name: name and name in caption, names):
            *modifiers, head = name.split()
            head = wordnet.singular(head)
            self.roles["n", head] += 1
            if modifiers:
                self.joined[" ".join([*modifiers, head])] += 1
            elif before := re.search(rf"([a-z]+) {re.escape(name)}\b", caption):
                is_owner = before[1] in names and caption.count(before[1]) == 1
                reading = self.owned if is_owner else self.split
                reading[f"{before[1]} {head}"] += 1

    def votes(self, name: str) -> tuple[int, int, int]:
        return self.joined[name], self.split[name], self.owned[name]


def shares(word: str, wordnet: WordNet, usage: Usage) -> str:
    """A digit for each of noun, verb, adjective and adverb: 0 never, 9 nearly always."""
    general, seen = [], []
    for part in "nvar":
        senses = wordnet.common_senses(part, word)
        general.append(sum(count + 0.3 for _, _, count in senses))
        seen.append(usage.roles[part, word] if senses else 0)
    if not any(general):
        return "9000"
    weights = [s + 8 * g / sum(general) for g, s in zip(general, seen, strict=True)]
    return "".join(str(max(1, round(9 * w / sum(weights))) if w else 0) for w in weights)


def noun_senses(word: str, wordnet: WordNet, usage: Usage) -> tuple[list[Key], bool]:
    """The one or two senses that a caption would mean, and whether they can be seen."""
    if word in CHOSEN_SENSES:
        return [wordnet.sense_under(word, above) for above in CHOSEN_SENSES[word].split(",")], True
    senses = wordnet.common_senses("n", word)
    pictured = usage.roles["n", word] + usage.joined[word]
    total = physical = 0.0
    ranked = []
    for key, rank, count in senses:
        topic = wordnet.synsets[key].topic
        weight = (count + 1) ** 0.5 / rank
        total += weight
        physical += weight if topic in TOPIC_WEIGHT else 0
        fit = TOPIC_WEIGHT.get(topic, 0.25 if topic in MIXED_TOPICS else 0.01)
        ranked.append((weight * fit, key))
    ranked.sort(reverse=True)
    tangible = any(wordnet.synsets[key].topic in {*TOPIC_WEIGHT, *MIXED_TOPICS} for _, key in ranked)
    visible = (
        physical > 0.45 * total
        or (pictured >= 1 and physical > 0.15 * total)
        or (pictured >= 3 and (tangible or not senses))
    )
    if not visible:
        return [key for key, _, _ in senses[:1]], False
    return [key for weight, key in ranked[:2] if weight >= 0.4 * ranked[0][0]], True


def is_compound(name: str, wordnet: WordNet, usage: Usage) -> bool:
    """Whether two words name one thing."""
    if name.split()[0] in ("left", "right"):
        return False
    joined, *apart = usage.votes(name)
    if joined or any(apart):
        return joined + (1.5 if wordnet.common_senses("n", name) else -0.5) > max(apart)
    first, head = name.split()
    topics = {wordnet.synsets[key].topic for key, _, _ in wordnet.common_senses("n", name)}
    # "white horse" and "black bird" are in WordNet, but a caption means the colour.
    describes = shares(first, wordnet, usage)[2] > "3"
    return bool(topics & {6, 13, 15, 17, 18}) and not describes and usage.roles["n", head] > 0


def vocabulary(wordnet: WordNet, usage: Usage) -> list[str]:
    words = {word for part, word in wordnet.senses if wordnet.common_senses(part, word)}
    words |= {word for (part, word), count in usage.roles.items() if part == "n" and count >= 3}
    singles = {word for word in words if WORD.fullmatch(word) and len(word) <= 14}
    pairs = {name for name in words | set(usage.joined) if PAIR.fullmatch(name)}
    compounds = {name for name in pairs if is_compound(name, wordnet, usage)}
    triples = {name for name, count in usage.joined.items() if name.count(" ") == 2 and count > 2}
    return sorted(singles | compounds | triples | set(CHOSEN_SENSES))


def pair_votes(wordnet: WordNet, usage: Usage) -> list[str]:
    """For two nouns that are no known compound: votes for one name, an attribute, or an owner.

    Lines are for a first word ("brick *"), a head ("* leg") or a pair seen often.
    """
    totals: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for name in sorted(filter(PAIR.fullmatch, usage.joined + usage.split + usage.owned)):
        first, head = name.split()
        if not wordnet.common_senses("n", first) or shares(first, wordnet, usage)[0] < "4":
            continue
        votes = usage.votes(name)
        keys = [f"{first} *", f"* {head}", name] if sum(votes) > 1 else [f"{first} *", f"* {head}"]
        for key in keys:
            totals[key] = [t + v / sum(votes) for t, v in zip(totals[key], votes, strict=True)]
    return [
        f"{key}\t" + "".join(str(round(9 * vote / (sum(votes) + 1))) for vote in votes)
        for key, votes in sorted(totals.items())
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("factual_train", type=Path)
    arguments = parser.parse_args()
    wordnet = WordNet(arguments.wordnet)
    usage = Usage(arguments.factual_train, wordnet)

    # A sense's number is its line in senses.txt. Parents come first.
    numbers: dict[Key, int] = {}
    parents: list[str] = []

    more = {
        wordnet.sense_under(word, ancestor): noun_senses(parent, wordnet, usage)[0][:1]
        for word, ancestor, parent in MORE_PARENTS
    }

    def number(key: Key) -> str:
        if key not in numbers:
            above = " ".join(map(number, [*wordnet.synsets[key].parents, *more.get(key, [])]))
            numbers[key] = len(parents)
            parents.append(above)
        return f"{numbers[key]:x}"

    lines = []
    words = vocabulary(wordnet, usage)
    for word in words:
        nouns, visible = noun_senses(word, wordnet, usage)
        digits = "9000" if " " in word else shares(word, wordnet, usage)
        # Scores compare what can be seen, so other nouns need no place in the hierarchy.
        columns = [" ".join(number(key) for key in nouns if visible)]
        for part in "va":
            first = wordnet.common_senses(part, word)[:1]
            used = first and " " not in word and (first[0][2] or usage.roles[part, word])
            columns.append(number(first[0][0]) if used else "")
        visible = visible or (" " in word and usage.joined[word] > 0)
        lines.append("\t".join([word, digits + "+" * visible, *columns]).rstrip())

    known = set(words)
    irregular = [
        f"{form}\t{part}\t{base}"
        for (part, form), base in sorted(wordnet.irregular.items())
        if part in "nv" and base in known and WORD.fullmatch(form)
    ]
    for name, content in (
        ("words.tsv", lines),
        ("senses.txt", parents),
        ("irregular.tsv", irregular),
        ("pairs.tsv", pair_votes(wordnet, usage)),
    ):
        (OUT / name).write_text("".join(line + "\n" for line in content))
    (OUT / "WORDNET-LICENSE").write_text(wordnet.licence)


if __name__ == "__main__":
    main()
