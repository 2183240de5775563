"""Charts: making, grading, writing, and reading them as people keep them."""

import csv
import io

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from common import NOTEBOOKS, ROOT, table
from hypothesis import given
from hypothesis import strategies as st

import blackjack_lab as bl
from blackjack_lab.games.strategy import CODES, COLUMNS, PAIRS, ROWS, make_chart

HIT_STICK, DOUBLE = (NOTEBOOKS / "data" / f"tutorial_{name}.csv" for name in ("hit_stick", "double"))
CLEAN = DOUBLE.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("charts") / "chart.csv"

    def read_text(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return bl.read_chart(path)

    read_text.path = path
    return read_text


def random_chart(rng):
    def codes(row):
        return rng.choice([code for code in CODES if row in PAIRS or "p" not in code.lower()], 10)

    return make_chart(np.array([codes(row) for row in ROWS]))


def test_the_tutorials_hit_stick_chart(env):
    chart = bl.read_chart(HIT_STICK)
    wrong = bl.grade(env, chart)
    assert set(zip(wrong.hand, wrong.dealer, strict=True)) == {("12", "3"), ("12", "4"), ("16", "9"), ("16", "10")}
    soft = bl.grade(env, bl.to_chart(bl.solve(env, epsilon=0.1)))
    assert set(zip(soft.hand, soft.dealer, strict=True)) == {("12", "3"), ("16", "10")}


def test_the_shortcut(env):
    casino, shortcut = table(max_hands=1), bl.doubling_shortcut(bl.solve(env))
    wrong = bl.grade(casino, shortcut)
    assert 0.4 < (wrong.played == "D").sum() / (shortcut == "D").sum().sum() < 0.6
    assert sorted(wrong.query("hand == 'A,7' and best == 'Ds'").dealer) == ["3", "4", "5", "6"]
    assert (shortcut.loc["A,6", "5"], shortcut.loc["11", "A"], shortcut.loc["A,2", "A"]) == ("D", "H", "H")
    assert "8" in set(bl.grade(casino, bl.read_chart(DOUBLE)).query("played == 'D'").hand)
    assert shortcut.equals(bl.doubling_shortcut(bl.solve(env).q))


RULES = [
    {},
    {"max_hands": 1},
    {"max_hands": 4},
    {"surrender": True, "hit_soft_17": True},
    {"double_after_split": False},
]


@pytest.mark.parametrize("rules", [None, *RULES])
def test_the_optimal_chart_is_optimal_and_costs_add_up(rules):
    env = gym.make("Blackjack-v1") if rules is None else table(**rules)
    best = bl.solve(env)
    assert bl.evaluate(env, bl.to_chart(best)).value == pytest.approx(best.value, abs=1e-12)
    assert bl.grade(env, bl.to_chart(best)).empty
    for policy in random_chart(np.random.default_rng(0)), bl.train(bl.sarsa, env, episodes=5_000, seed=0):
        assert bl.grade(env, policy).cost.sum() == pytest.approx(best.value - bl.evaluate(env, policy).value)


@pytest.mark.parametrize(
    ("code", "rules", "action"),
    [
        ("Ds", {}, 2), ("Ds", {"double": False}, 0), ("D", {"double": False}, 1),
        ("R", {"surrender": True}, 4), ("R", {}, 1), ("Rs", {}, 0), ("Rp", {}, 3),
        ("Ph", {}, 3), ("Ph", {"double_after_split": False}, 1),
        ("P", {"max_hands": 1}, 0), ("Rp", {"max_hands": 1}, 0),  # played as 16, which sticks v 6
    ],
)  # fmt: skip
def test_second_choices(casino, code, rules, action):
    chart = bl.to_chart(bl.solve(casino))
    chart.loc["8,8", "6"] = code
    assert bl.evaluate(table(**rules), chart).policy[16, 6, 0, 2, 0, 0, 0, action] == 1


def test_a_casino_chart_on_the_plain_game(env, casino):
    assert bl.evaluate(env, bl.to_chart(bl.solve(casino))).value == pytest.approx(bl.solve(env).value)


def test_bad_charts(env, cliff):
    chart = bl.to_chart(bl.solve(env))
    for spoiled, words in [
        (chart.drop("12"), "row '12'"),
        (chart.rename(columns={"2": 2}), "unknown column 2"),
        (chart.replace("S", "X"), "row 12, column 4: 'X'"),
        (chart.replace("S", "P"), "not a pair"),
    ]:
        with pytest.raises(ValueError, match=words):
            bl.evaluate(env, spoiled)
    with pytest.raises(ValueError, match="Blackjack games"):
        bl.to_chart(bl.solve(cliff))


def test_a_written_chart_is_an_ordinary_csv(read, env):
    bl.write_chart(bl.solve(env), read.path)
    opened = pd.read_csv(read.path, index_col=0)
    assert opened.shape == (37, 10) and (opened.loc["A,7", "9"], opened.loc["13", "2"]) == ("H", "S")
    bl.write_chart(bl.read_chart(DOUBLE), read.path, sep=";")
    assert set(CLEAN.splitlines()) <= set(read.path.read_text(encoding="utf-8").splitlines())


def test_a_file_written_by_release_0_1_0_opens_whole():
    """The file is what 0.1.0's write_chart made of a chart that has every code."""
    path = ROOT / "tests" / "data" / "chart_0.1.0.csv"
    rows = [line.replace("?", "").split(";") for line in path.read_text(encoding="utf-8").splitlines()[1:]]
    chart = bl.read_chart(path)
    assert [[hand, *plays] for hand, plays in chart.iterrows()] == rows and set(chart.stack()) == set(CODES)


def test_a_failed_write_leaves_the_old_file(read):
    chart = read(CLEAN)
    with pytest.raises(ValueError, match="row"):
        bl.write_chart(chart.drop("12"), read.path)
    assert read.path.read_text(encoding="utf-8") == CLEAN


@given(st.integers(0, 10**6), st.sampled_from(";,\t"))
def test_any_chart_survives_a_round_trip(read, seed, sep):
    chart = random_chart(np.random.default_rng(seed))
    bl.write_chart(chart, read.path, sep=sep)
    pd.testing.assert_frame_equal(bl.read_chart(read.path), chart)


WORDS = {
    "H": ["Hit"],
    "S": ["Stand", "Stick"],
    "D": ["Dh", "Double", "double down/hit", "D/H", "DD", "Double or hit"],
    "Ds": ["double down/stand", "Double / Stick", "Double if allowed, otherwise stand"],
    "Ph": ["split/hit"],
    "Rp": ["surrender/split"],
    "P": ["SP", "Split"],
    "R": ["Rh", "Sr", "Surrender", "SU", "Sur"],
}
UPCARDS = {"A": ["Ace", "1", "11"], "10": ["T", "Ten"], "2": ["two"], "7": ["Seven", "Dealer 7"]}


def spellings(row):
    first, _, second = row.partition(",")
    if not second:
        return [row, f"H{row}", f"Hard {row}"]
    found = [row, f"{first}, {second}", f"{first}{second}", f"{first}-{second}"]
    if first == second:
        return [*found, f"P{row}", f"P{first}", *{"10": ["TT"], "A": ["1111", "11,11"]}.get(first, [])]
    return [*found, f"Soft {11 + int(second)}", f"S{11 + int(second)}"]


@given(st.integers(0, 10**6))
def test_any_way_of_writing_a_chart_reads_the_same(read, seed):
    rng = np.random.default_rng(seed)

    def pick(options):
        return options[rng.integers(len(options))]

    chart = random_chart(rng).replace("", "H")
    columns = [(name, pick([name, *UPCARDS.get(name, [])])) for name in COLUMNS] + pick(
        [[], [("10", "J"), ("10", "King")]]
    )
    columns = [columns[i] for i in rng.permutation(len(columns))]
    grid = [[pick(["", "Player", "Hand / dealer"]), *(label for _, label in columns)]]
    for row in rng.permutation(ROWS):
        grid.append(
            [
                pick(spellings(str(row))),
                *(pick([code, *WORDS.get(code, [])]) for code in chart.loc[row, [c for c, _ in columns]]),
            ]
        )
    grid = pick([grid, [list(line) for line in zip(*grid, strict=True)]])
    case, pad = pick([str, str.lower, str.upper]), pick(["", " ", "  "])
    lines = [[pad + case(cell) + pad for cell in line] for line in grid]
    lines.insert(rng.integers(len(lines)), pick([[], [""] * 11]))
    lines = [
        *pick([[], [["Basic strategy, 4-8 decks; S17"], []]]),
        *lines,
        *pick([[], [["H = hit, S = stand"], ["H", "Hit"]]]),
    ]
    text = io.StringIO()
    csv.writer(text, delimiter=pick(",;\t"), lineterminator=pick(["\n", "\r\n", "\r"])).writerows(lines)
    pd.testing.assert_frame_equal(read(pick(["", "\ufeff"]) + text.getvalue()), chart)


@given(st.integers(0, len(CLEAN)), st.integers(0, 30), st.text(max_size=8))
def test_a_damaged_file_is_a_chart_or_a_value_error(read, at, length, junk):
    try:
        chart = read(CLEAN[:at] + junk + CLEAN[at + length :])
    except ValueError as error:
        assert str(error).startswith("chart.csv: ")
    else:
        assert chart.shape == (37, 10) and chart.isin(list(CODES)).all().all()


HITS, STANDS = ";H" * 10, ";S" * 10


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(f"5{HITS}\n6{HITS}\n7{HITS}", f"5-7{HITS}"),
        CLEAN.replace(f"17{STANDS}\n18{STANDS}\n19{STANDS}", f"17+{STANDS}"),
        CLEAN.replace(f"18{STANDS}\n19{STANDS}\n", "").replace(f"A,9{STANDS}\n", ""),
        CLEAN.replace(f"A,2{HITS}\nA,3{HITS}", f"A,2-A,3{HITS}"),
        CLEAN.replace(";", ","),  # A,7 typed without quotes
        CLEAN.replace("Player;", ""),
        CLEAN.replace("\n", ";;\n"),
        "".join(f";{line}\n" for line in CLEAN.splitlines()),
        "".join(f"{i or ''};{line}\n" for i, line in enumerate(CLEAN.splitlines())),  # with row numbers
        "".join("{2};{0}\n".format(*line.partition(";")) for line in CLEAN.splitlines()),  # labels last
        CLEAN.replace("A,2", "Soft totals;2;3;4;5;6;7;8;9;10;A\n13").replace("A,3", "14"),
        CLEAN.replace(",", "，").replace("D", "Ｄ"),
        CLEAN + f"3{HITS}\n2{HITS}\n",
        CLEAN.replace(";", ",") + "PA,A" + ",H" * 10 + "\nP10,10" + ",S" * 10,
        CLEAN.replace("\n", ";" * 2_000 + "\n") * 3,
        CLEAN.encode("utf-16"),
        ("Stratégie\n" + CLEAN).encode("cp1252"),
    ],
    ids=range(17),
)
def test_files_as_people_keep_them(read, content):
    pd.testing.assert_frame_equal(read(content), bl.read_chart(DOUBLE))


def test_obvious_rows_are_filled(read):
    chart = read("\n".join(line for line in CLEAN.splitlines() if line.split(";")[0] not in ["4", "5", "6", "7", "8"]))
    assert set(chart.loc["4":"8"].stack()) == set(chart.loc["A,A"]) == {"H"}
    assert set(chart.loc[["20", "21", "A,10"]].stack()) == {"S"}
    assert list(chart.loc["5,5"]) == list(chart.loc["10"])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.replace("13;S;S", "13;S;X"), "line 11, row 13, column 3: 'X' is not a play"),
        (CLEAN.replace("13;S;S", "13;S;"), "row 13, column 3 is empty"),
        (CLEAN.replace(f"19{STANDS}", "19;S"), "row 19, column 3 is empty"),
        (CLEAN + "8,8" + ";Y" * 10, "row 8,8, column 2: 'Y' is not a play"),
        (CLEAN + "8,8" + ";P" * 11, "is under ''"),
        (CLEAN + f"Hard 12{STANDS}", "row 12, column 2: 'S' conflicts"),
        (CLEAN + f"8,7{STANDS}", "found '8,7'"),
        (CLEAN + f"Eights{';Y' * 10}", "Eights"),
        (CLEAN.replace(f"6{HITS}\n", "", 1), "row 6 is missing"),
        (CLEAN[: CLEAN.index("A,8")], "row A,8 is missing"),
        (CLEAN[: CLEAN.index("A,2")], "row A,2 is missing"),
        (CLEAN.replace(";A\n", ";B\n"), "under 'B'"),
        ("".join(line[:-2] + "\n" for line in CLEAN.splitlines()), "no column A"),
        (CLEAN.replace("16;S", "16;P"), "16 is not a pair"),
        (CLEAN.partition("\n")[2], "no line above it"),
        (CLEAN * 2 + f"12{STANDS}", "line 51, row 12, column 2: 'S' conflicts"),
        (CLEAN.replace("13;S;S", "13;S;hit/stand"), "'hit/stand' is not a play"),
        (CLEAN.replace("13;S;S", "13;S;S/P"), "'S/P' is not a play"),
        (CLEAN + f"10,11{STANDS}", "found '10,11'"),
        ("", "no line names"),
        (CLEAN + " " * 1_000_000, "over 1 MB"),
        (b"PK\x03\x04", "save it as CSV"),
    ],
    ids=range(22),
)
def test_nothing_is_guessed(read, content, words):
    with pytest.raises(ValueError, match=words):
        read(content)
