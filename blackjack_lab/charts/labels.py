"""The many ways that people write a hand, a dealer's card and a play."""

import re
import unicodedata
from functools import lru_cache

from blackjack_lab.games.strategy import CODES

CARDS = {str(card): card for card in range(1, 11)} | {"11": 1, "a": 1, "ace": 1}
CARDS |= {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10}
CARDS |= dict.fromkeys(["t", "j", "q", "k", "jack", "queen", "king"], 10)
WORDS = {"hit": "h", "stand": "s", "stick": "s", "stay": "s", "double": "d", "doubledown": "d"}
WORDS |= {"sp": "p", "split": "p", "sr": "r", "su": "r", "sur": "r", "surrender": "r", "dd": "d"}
PLAYS = {code.lower(): code for code in CODES if code} | {"?": "", "dh": "D", "rh": "R"}
TOTALS = {"hard": range(2, 22), "soft": range(12, 22), "pair": range(2, 12)}  # a pair goes by its card; an ace is 11
ONE_CARD = r"(10|[2-9atjqk]|ace)"
PAIR_OF = r"(?:p|pair|pairof)"


def tidy(text: str) -> str:
    """Lower case, no spaces, plain dashes; and 16.0, as a spreadsheet may save it, is 16."""
    plain = unicodedata.normalize("NFKC", text).lower()  # a Chinese keyboard types wide letters and commas
    return re.sub(r"(?<=\d)\.0+$", "", re.sub("[\u2010-\u2015\u2212]", "-", "".join(plain.split())))


@lru_cache(maxsize=1024)
def play_of(text: str) -> str | None:
    """The code for a cell. In "double/hit" the second word is the play for when the first is not allowed."""
    choices = re.split("/|,?(?:otherwise|else|or)", re.sub("if(allowed|possible)", "", tidy(text).removesuffix(".")))
    return PLAYS.get("".join(WORDS.get(word, word) for word in choices)) if all(choices) else None


@lru_cache(maxsize=1024)
def upcard_of(text: str) -> str | None:
    """The column that a label names. "10/J/Q/K" names one too."""
    named = {CARDS.get(part) for part in re.split("[/,]", tidy(text).removeprefix("dealer"))}
    card = named.pop()
    return None if named or card is None else "A" if card == 1 else str(card)


@lru_cache(maxsize=1024)
def hands_of(text: str, section: str = "hard") -> list[str]:
    """The rows that a label names; none if it is not a hand.

    A bare number is read according to the heading above it: hard, soft or pair. Soft 12 is given
    as "A,1", to keep it apart from the pair.
    """
    label = tidy(text)
    if one := _one_hand(label, section):
        return _rows(one[0], one[1], one[1])
    if found := re.fullmatch(r"(.+?)(?:\+|(?:or|and|&)(?:more|up|over|above|higher))|(?:>=|≥)(.+)", label):
        low = _one_hand(found[1] or found[2], section)
        return _rows(low[0], low[1], 21) if low else []
    if found := re.fullmatch(r"(.+?)(?:-|(?:or|and|&)(?:less|under|below|lower|fewer))|(?:<=|≤)(.+)", label):
        high = _one_hand(found[1] or found[2], section)
        return _rows(high[0], 13 if high[0] == "soft" else 2, high[1]) if high else []
    for cut in re.finditer("-|to", label):
        low = _one_hand(label[: cut.start()], section)
        high = low and _one_hand(label[cut.end() :], low[0])
        if low and high and low[0] == high[0]:
            return _rows(low[0], low[1], high[1])
    return []


def _one_hand(label: str, section: str) -> tuple[str, int] | None:
    """A kind of hand, and its total (for a pair, its card, with the ace as 11)."""
    label = re.sub(rf"^{PAIR_OF}?11[,/+&-]?11$|^{PAIR_OF}11$", "aa", label)  # beside another card, 11 could be a total
    if found := re.fullmatch(r"(h|hard|s|soft)?(\d\d?)", label):
        kind = {"h": "hard", "s": "soft"}[found[1][0]] if found[1] else section
        total = int(found[2])
        if total in TOTALS[kind]:
            return kind, total
    if found := re.fullmatch(rf"{PAIR_OF}?{ONE_CARD}[,/+&-]?{ONE_CARD}", label):
        low, high = sorted(CARDS[card] for card in found.groups())
        if low == high:
            return "pair", 11 if low == 1 else low
        if low == 1:
            return "soft", 11 + high
    if found := re.fullmatch(rf"(?:{PAIR_OF}{ONE_CARD}'?s?|{ONE_CARD}'?s)", label):
        card = CARDS[found[1] or found[2]]
        return "pair", 11 if card == 1 else card
    return ("pair", 11) if section == "pair" and label in ("a", "ace") else None


def _rows(kind: str, low: int, high: int) -> list[str]:
    if kind == "pair":
        return ["A,A" if card == 11 else f"{card},{card}" for card in range(low, min(high, 11) + 1)]
    return [f"A,{total - 11}" if kind == "soft" else str(total) for total in range(low, high + 1)]
