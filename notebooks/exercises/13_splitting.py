"""Checks for lesson 13. In a mistake's imitation, `right` is the solution."""

from blackjack_lab import Exercise, Mistake

MASKS = [[1, 1, 1, 0, 1], [1, 1, 0, 0, 0], [1, 1, 1, 1, 0]]


def _table_case(chance):
    cards = chance.choice([[8, 8], [10, 10], [5, 6], [2, 2, 7], [4, 4, 4], [3, 9], [9, 7]])
    most = chance.randint(2, 4)
    return cards, chance.randint(1, most), most


def _code_case(chance):
    return chance.choice(["H", "S", "D", "Ds", "R", "Rs"]), [1, 1, chance.randint(0, 1), 0, chance.randint(0, 1)]


EXERCISES = [
    Exercise(
        "action_mask(cards, hands, max_hands)",
        [
            ([8, 8], 1, 2),
            ([8, 8], 2, 2),
            ([5, 6], 2, 4),
            ([4, 4, 4], 1, 2),
            ([9, 7], 1, 2),
            ([3, 3], 3, 4),
            ([2, 2, 7], 2, 4),
        ],
        _table_case,
        [
            "Sticking and hitting are always allowed. The other three all need exactly two cards.",
            "A split adds a hand, so it needs hands < max_hands. Surrender needs hands == 1.",
        ],
        [
            Mistake(
                "The limit on hands is off",
                "With max_hands already on the table, another split would exceed it.",
                lambda right, cards, hands, most: right(cards, hands, most + 1),
            ),
            Mistake(
                "A third card is ignored",
                "After a hit, only sticking and hitting are left.",
                lambda right, cards, *rest: right(cards[:2], *rest),
            ),
            Mistake(
                "Surrender after a split",
                "Surrender is only ever the first decision of a round.",
                lambda right, cards, hands, most: [*right(cards, hands, most)[:4], len(cards) == 2],
            ),
            Mistake(
                "A third card is ignored",
                "Only a hand of two cards can be split.",
                lambda right, cards, *rest: [
                    *right(cards, *rest)[:3],
                    right(cards[:2], *rest)[3],
                    right(cards, *rest)[4],
                ],
            ),
            Mistake(
                "No doubling after a split",
                "This table lets you double on any two cards.",
                lambda right, cards, hands, most: [
                    1,
                    1,
                    len(cards) == 2 and hands == 1,
                    *right(cards, hands, most)[3:],
                ],
            ),
        ],
    ),
    Exercise(
        "follow_code(code, mask)",
        [(code, mask) for mask in MASKS for code in ["D", "Ds", "R", "Rs", "H", "S"]],
        _code_case,
        [
            "A dict can give each code its actions, in order of preference.",
            "Return the first of them whose entry in the mask is 1.",
        ],
        [
            Mistake(
                "The mask is ignored",
                "A chart's first choice is not always legal.",
                lambda right, code, mask: right(code, [1] * 5),
            ),
            Mistake(
                "The second choice is always to hit",
                "The small s in Ds and Rs means: otherwise stick.",
                lambda right, code, mask: right(code[0], mask),
            ),
            Mistake(
                "The second choice is always to stick",
                "A plain D or R means: otherwise hit.",
                lambda right, code, mask: right(code + "s" if code in ("D", "R") else code, mask),
            ),
            Mistake(
                "Surrender is action 4",
                "The actions are 0 stick, 1 hit, 2 double, 3 split and 4 surrender.",
                lambda right, code, mask: min(right(code, [*mask[:4], mask[3]]), 3),
            ),
        ],
    ),
]
