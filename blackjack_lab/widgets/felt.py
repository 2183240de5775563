"""The cards on a table, as HTML."""

import random

from blackjack_lab.games.cards import ACE, count

FELT = "background:#14593A;color:#FFF;border-radius:12px;padding:10px 16px;font:16px/1.4 sans-serif;max-width:860px"
SEAT = "display:inline-block;vertical-align:top;min-width:230px;margin-right:24px"
CARD = (
    "display:inline-block;box-sizing:border-box;width:56px;height:78px;margin:2px 5px 2px 0;padding:3px 6px;"
    "border-radius:7px;border:2px solid #FFF;vertical-align:top;font:bold 20px/1.1 sans-serif;"
)
FACE_DOWN = f'<span title="face down" style="{CARD}background:#2B4C8C;box-shadow:inset 0 0 0 4px #9DB4E0"></span>'


def felt(dealers: list[list[int]], hands: list[list[int]], over: bool, playing: int, look: int, footer: str) -> str:
    """The whole table. `look` decides the suits and faces, which mean nothing to the game."""
    seats = []
    for i, dealer in enumerate(dealers if over else [dealers[0][:1]]):
        name = f"Dealer, against hand {i + 1}" if over and len(dealers) > 1 else "Dealer"
        seats.append(_seat(f"{name}: {_total(dealer)}", _cards(dealer, f"{look} dealer") + ("" if over else FACE_DOWN)))
    for i, hand in enumerate(hands):
        name = f"Hand {i + 1}" if len(hands) > 1 else "You"
        marker = " (to play)" if len(hands) > 1 and i == playing and not over else ""
        seats.append(_seat(f"{name}: {_total(hand)}{marker}", _cards(hand, f"{look} {i}")))
    return f'<div style="{FELT}">{"".join(seats)}<div style="margin-top:6px">{footer}</div></div>'


def _seat(label: str, cards: str) -> str:
    return f'<div style="{SEAT}">{label}<br>{cards}</div>'


def _total(cards: list[int]) -> str:
    total, soft = count(cards)
    return f"{total}, bust" if total > 21 else f"soft {total}" if soft else str(total)


def _cards(cards: list[int], look: str) -> str:
    chance, drawn = random.Random(look), []
    for card in cards:
        suit, face = chance.choice("♠♥♦♣"), chance.choice(["10", "J", "Q", "K"])
        rank = "A" if card == ACE else face if card == 10 else card
        pip = f'<span style="display:block;text-align:right;font-size:36px">{suit}\ufe0e</span>'
        drawn.append(
            f'<span style="{CARD}background:#FFF;color:{"#C0182B" if suit in "♥♦" else "#111"}">{rank}{pip}</span>'
        )
    return "".join(drawn)
