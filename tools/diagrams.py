"""Draw the course's diagrams, and put them into the lessons.

uv run python tools/diagrams.py          every lesson and assignment
uv run python tools/diagrams.py 05 07    only these

A Markdown cell asks for one with <img data-diagram="sarsa">. The picture is stored in that tag, because Colab
shows neither attachments nor files beside a notebook. It is opaque, so that it reads on a dark theme.
"""

import base64
import inspect
import io
import re
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import nbformat
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Arc, Circle, FancyArrowPatch, FancyBboxPatch, Rectangle
from PIL import Image

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
TAG = re.compile(r'<img data-diagram="([\w-]+)"[^>]*>')
WIDTH = 760  # all lengths are pixels on the page
INK, GREY = "#1A1A1A", "#707070"
LEARNS, TARGET = "#D55E00", "#0072B2"  # the estimate that moves, and what its target is made of

Point = tuple[float, float]
DIAGRAMS: dict[str, tuple[Callable[[Axes], None], int, int]] = {}


def diagram(bottom: int, top: int) -> Callable:
    """Register a drawing that lies between these heights. Its docstring is read out to those who cannot see it."""

    def register(draw: Callable[[Axes], None]) -> Callable[[Axes], None]:
        DIAGRAMS[draw.__name__.replace("_", "-")] = draw, bottom, top
        return draw

    return register


# The parts


def label(ax: Axes, x: float, y: float, text: str, colour: str = INK, align: str = "center", size: int = 13) -> None:
    ax.text(x, y, text, color=colour, ha=align, va="center", size=size)


def line(ax: Axes, start: Point, end: Point, colour: str = INK, style: str = "-") -> None:
    ax.plot(*zip(start, end, strict=True), color=colour, linewidth=1.5, linestyle=style, zorder=1)


def arrow(ax: Axes, start: Point, end: Point, colour: str = INK, bend: float = 0) -> None:
    look = {"arrowstyle": "-|>", "mutation_scale": 16, "linewidth": 1.5, "connectionstyle": f"arc3,rad={bend}"}
    ax.add_patch(FancyArrowPatch(start, end, color=colour, **look))


def state(ax: Axes, at: Point, colour: str = INK) -> None:
    ax.add_patch(Circle(at, 11, facecolor="white", edgecolor=colour, linewidth=2.2, zorder=2))


def action(ax: Axes, at: Point, colour: str = INK) -> None:
    ax.add_patch(Circle(at, 6.5, color=colour, zorder=2))


def end(ax: Axes, at: Point, colour: str = INK) -> None:
    ax.add_patch(Rectangle((at[0] - 10, at[1] - 10), 20, 20, facecolor="#CCCCCC", edgecolor=colour, zorder=2))


def box(ax: Axes, x: float, y: float, text: str, colour: str = INK, width: int = 150) -> None:
    shape = FancyBboxPatch((x - width / 2, y - 21), width, 42, "round,pad=0,rounding_size=9", linewidth=2)
    shape.set(facecolor="white", edgecolor=colour)
    ax.add_patch(shape)
    label(ax, x, y, text, colour)


def path(ax: Axes, nodes: list[tuple], rewards: dict[int, str], gap: int | None = None) -> list[Point]:
    """A row of (shape, name, colour). `rewards` and the dotted `gap` name a link by the node before it."""
    points = [(60 + 80 * i, 0) for i in range(len(nodes))]
    for i, (start, stop) in enumerate(pairwise(points)):
        line(ax, start, stop, style=":" if i == gap else "-")
    for (shape, name, colour), (x, y) in zip(nodes, points, strict=True):
        shape(ax, (x, y), colour)
        label(ax, x, y - 27, name, colour)
    for i, reward in rewards.items():
        label(ax, points[i][0] + 38, 14, reward, TARGET)
    return points


def fan(ax: Axes, start: Point, heights: list[int], shape: Callable, colour: str = INK, reach: int = 90) -> list[Point]:
    points = [(start[0] + reach, start[1] + height) for height in heights]
    for point in points:
        line(ax, start, point)
        shape(ax, point, colour)
    return points


def best_of(ax: Axes, at: Point, angle: int = 23) -> None:
    ax.add_patch(Arc(at, 90, 90, theta1=-angle, theta2=angle, color=INK, linewidth=1.5))


def back_up(ax: Axes, source: Point, learner: Point) -> None:
    """An arrow that carries news back over the top of a path."""
    top = max(42, source[1] + 24)
    ax.plot([source[0], source[0], learner[0]], [source[1] + 16, top, top], color=LEARNS, linewidth=1.5)
    arrow(ax, (learner[0], top + 3), (learner[0], 12), LEARNS)


def caption(ax: Axes, moves: str, towards: str, x: int = 400, y: int = 8) -> None:
    label(ax, x, y + 26, moves, LEARNS, "left")
    label(ax, x, y, "moves towards", INK, "left")
    label(ax, x, y - 26, towards, TARGET, "left")


# The diagrams


@diagram(-82, 75)
def agent_environment(ax: Axes) -> None:
    """The agent sends the environment an action. The environment sends back a reward and the next state."""
    box(ax, 170, 0, "agent: you", LEARNS, 200)
    box(ax, 560, 0, "environment: the casino", TARGET, 250)
    arrow(ax, (220, 23), (500, 23), bend=-0.15)
    arrow(ax, (500, -23), (220, -23), bend=-0.15)
    label(ax, 360, 60, "action $A_t$")
    label(ax, 360, -63, "reward $R_{t+1}$ and next state $S_{t+1}$")


def one_step_tree(ax: Axes, choice: str) -> None:
    state(ax, (60, 0), LEARNS)
    label(ax, 60, -27, "$s$", LEARNS)
    for point in fan(ax, (60, 0), [42, -42], action, reach=110):
        fan(ax, point, [27, 0, -27], state, TARGET, reach=120)
    label(ax, 168, 62, "$a$")
    label(ax, 232, 72, "$r$", TARGET)
    label(ax, 316, 69, "$s'$", TARGET)
    label(ax, 142, 0, choice)
    label(ax, 232, -72, "$p$")


@diagram(-92, 92)
def bellman(ax: Axes) -> None:
    """A state branches into its actions, and each action into the next states that it can lead to."""
    one_step_tree(ax, r"$\pi$")
    label(ax, 400, 39, r"$v_\pi(s)$", LEARNS, "left")
    label(ax, 400, 13, r"is the average, over the policy $\pi$", align="left")
    label(ax, 400, -13, "and the cards $p$, of", align="left")
    label(ax, 400, -39, r"$r + \gamma\, v_\pi(s')$", TARGET, "left")


@diagram(-92, 92)
def value_iteration(ax: Axes) -> None:
    """A state branches into all actions and all next states. An arc across the actions marks the max."""
    one_step_tree(ax, "max")
    best_of(ax, (60, 0), 21)
    label(ax, 400, 39, "$V(s)$", LEARNS, "left")
    label(ax, 400, 13, "becomes the best action's average,", align="left")
    label(ax, 400, -13, "over the cards $p$, of", align="left")
    label(ax, 400, -39, r"$r + \gamma\, V(s')$", TARGET, "left")


@diagram(-45, 58)
def mc_prediction(ax: Axes) -> None:
    """One sampled path from a state to the end of the episode. All its rewards are backed up to that state."""
    nodes = [(state, "$S_t$", LEARNS), (action, "$A_t$", INK), (state, "$S_{t+1}$", INK), (action, "$A_{T-1}$", INK)]
    points = path(ax, [*nodes, (end, "end", INK)], {1: "$R_{t+1}$", 3: "$R_T$"}, gap=2)
    back_up(ax, points[-1], points[0])
    caption(ax, "$V(S_t)$", "the return, $G_t$", x=470)


def pair_to_the_end(ax: Axes) -> None:
    nodes = [(action, "$S_t, A_t$", LEARNS), (state, "$S_{t+1}$", INK), (action, "$A_{t+1}$", INK)]
    nodes += [(action, "$A_{T-1}$", INK), (end, "end", INK)]
    points = path(ax, nodes, {0: "$R_{t+1}$", 3: "$R_T$"}, gap=2)
    back_up(ax, points[-1], points[0])


@diagram(-45, 58)
def mc_control(ax: Axes) -> None:
    """One sampled path from a state and action to the end of the episode. Its return is backed up to that pair."""
    pair_to_the_end(ax)
    caption(ax, "$Q(S_t, A_t)$", "the return, $G_t$", x=470)


@diagram(-68, 58)
def off_policy_mc(ax: Axes) -> None:
    """One sampled path to the end of the episode. Each action but the first adds a ratio to the return's weight."""
    pair_to_the_end(ax)
    for x, text in (60, "given"), (220, r"$\times\, \pi / b$"), (300, r"$\times\, \pi / b$"):
        label(ax, x, -52, text)
    caption(ax, "$Q(S_t, A_t)$", "$G_t$, with weight $W$", x=470, y=0)


@diagram(-45, 58)
def td(ax: Axes) -> None:
    """One sampled step. The reward and the next state's value are backed up to the state before."""
    nodes = [(state, "$S_t$", LEARNS), (action, "$A_t$", INK), (state, "$S_{t+1}$", TARGET)]
    points = path(ax, nodes, {1: "$R_{t+1}$"})
    back_up(ax, points[-1], points[0])
    caption(ax, "$V(S_t)$", r"$R_{t+1} + \gamma\, V(S_{t+1})$")


def pair_to_pair(ax: Axes) -> None:
    nodes = [(action, "$S, A$", LEARNS), (state, "$S'$", INK), (action, "$A'$", TARGET)]
    points = path(ax, nodes, {0: "$R$"})
    back_up(ax, points[-1], points[0])


@diagram(-45, 58)
def sarsa(ax: Axes) -> None:
    """One sampled step and the next action. The reward and that action's value are backed up to the pair before."""
    pair_to_pair(ax)
    caption(ax, "$Q(S, A)$", r"$R + \gamma\, Q(S', A')$")


def pair_to_all_actions(ax: Axes, note: str) -> list[Point]:
    points = path(ax, [(action, "$S, A$", LEARNS), (state, "$S'$", INK)], {0: "$R$"})
    label(ax, 250, 0, note, align="left")
    back_up(ax, (230, 28), points[0])
    return fan(ax, points[-1], [32, 0, -32], action, TARGET)


@diagram(-48, 68)
def q_learning(ax: Axes) -> None:
    """One sampled step, then all the next actions. An arc across them marks that the best one is backed up."""
    pair_to_all_actions(ax, "the best")
    best_of(ax, (140, 0), 20)
    caption(ax, "$Q(S, A)$", r"$R + \gamma\, \mathrm{max}_a\, Q(S', a)$")


@diagram(-48, 68)
def expected_sarsa(ax: Axes) -> None:
    """One sampled step, then all the next actions. Their average under the policy is backed up."""
    pair_to_all_actions(ax, "the average")
    caption(ax, "$Q(S, A)$", r"$R + \gamma\, \Sigma_a\, \pi(a \mid S')\, Q(S', a)$")


@diagram(-48, 68)
def double_q_learning(ax: Axes) -> None:
    """One sampled step, then all the next actions. One table picks the best, and the other's value is backed up."""
    pair_to_all_actions(ax, "$Q_1$ picks $a^*$")
    best_of(ax, (140, 0), 20)
    caption(ax, "$Q_1(S, A)$", r"$R + \gamma\, Q_2(S', a^*)$")


@diagram(-45, 58)
def n_step_sarsa(ax: Axes) -> None:
    """A sampled path of n steps. Its rewards and the value of its last pair are backed up to the first pair."""
    nodes = [(action, "$S_t, A_t$", LEARNS), (state, "", INK), (action, "", INK), (state, "", INK)]
    points = path(ax, [*nodes, (action, "$S_{t+n}, A_{t+n}$", TARGET)], {0: "$R_{t+1}$", 2: "$R_{t+n}$"}, gap=1)
    back_up(ax, points[-1], points[0])
    caption(ax, "$Q(S_t, A_t)$", r"$n$ rewards $+\; \gamma^n\, Q(S_{t+n}, A_{t+n})$", x=460)


@diagram(-68, 62)
def sarsa_lambda(ax: Axes) -> None:
    """One step's TD error goes back to every earlier pair, in a share that fades with each step back."""
    earlier = [(action, "", LEARNS), (state, "", INK)] * 2
    nodes = [*earlier, (action, "$S, A$", LEARNS), (state, "$S'$", INK), (action, "$A'$", TARGET)]
    points = path(ax, nodes, {4: "$R$"})
    for point, trace in zip(points[0:5:2], [r"(\gamma\lambda)^2", r"\gamma\lambda", "1"], strict=True):
        back_up(ax, points[-1], point)
        label(ax, point[0], -50, f"$z = {trace}$", LEARNS)
    label(ax, 590, 26, "each $Q$ moves", LEARNS, "left")
    label(ax, 590, 0, "by its share of", align="left")
    label(ax, 590, -26, r"the TD error, $\delta$", TARGET, "left")


@diagram(-62, 68)
def bandit(ax: Axes) -> None:
    """One state and several arms. The arm that is pulled pays a reward, which is backed up to that arm alone."""
    state(ax, (60, 0))
    fan(ax, (60, 0), [44, -44], action, GREY, reach=55)
    [arm] = fan(ax, (60, 0), [0], action, LEARNS)
    [finish] = fan(ax, arm, [0], end, reach=120)
    label(ax, 152, -22, "$A$", LEARNS)
    label(ax, 210, 14, "$R$", TARGET)
    label(ax, 270, -27, "end")
    back_up(ax, finish, arm)
    caption(ax, "$Q(A)$", "the reward, $R$", y=0)


@diagram(-105, 92)
def dyna(ax: Axes) -> None:
    """Real steps update Q directly, and also teach a model. The model replays steps, which update Q in the same way."""
    box(ax, 380, 58, "$Q$, and its policy", LEARNS, 190)
    box(ax, 130, -58, "environment")
    box(ax, 630, -58, "model", TARGET)
    arrow(ax, (283, 62), (90, -35), bend=0.3)
    arrow(ax, (175, -35), (320, 35), LEARNS)
    arrow(ax, (207, -58), (553, -58), TARGET)
    arrow(ax, (600, -35), (445, 35), LEARNS)
    label(ax, 120, 50, "acting")
    label(ax, 280, -16, "learning:\none real step", LEARNS, "left")
    label(ax, 555, 22, "planning:\n$n$ imagined steps", LEARNS, "left")
    label(ax, 380, -78, "remembering what happened", TARGET)


@diagram(-72, 72)
def expected_update(ax: Axes) -> None:
    """A state and action branch into every next state that has been seen. From each, the best action is backed up."""
    action(ax, (60, 0), LEARNS)
    label(ax, 60, -27, "$s, a$", LEARNS)
    for point in fan(ax, (60, 0), [36, -36], state, reach=120):
        fan(ax, point, [20, -20], action, TARGET)
        best_of(ax, point, 13)
    label(ax, 142, 0, "counts")
    label(ax, 180, 61, "$s'$")
    label(ax, 360, 26, "$Q(s, a)$", LEARNS, "left")
    label(ax, 360, 0, "becomes the average, by the counts, of", align="left")
    label(ax, 360, -26, r"$r + \gamma\, \mathrm{max}_{a'}\, Q(s', a')$", TARGET, "left")


@diagram(-48, 62)
def semi_gradient_sarsa(ax: Axes) -> None:
    """SARSA's one step, but the update moves shared weights, each in proportion to its feature."""
    pair_to_pair(ax)
    caption(ax, r"$\hat q(S, A) = \mathbf{w} \cdot \mathbf{x}(S, A)$", r"$R + \gamma\, \hat q(S', A')$", x=300)
    label(ax, 560, 8, "each weight moves\nin proportion to\nits feature", GREY, "left")


@diagram(-48, 62)
def gradient_mc(ax: Axes) -> None:
    """One sampled path to the end of the episode. Its return moves shared weights, each by its feature."""
    nodes = [(state, "$S_t$", LEARNS), (action, "$A_t$", INK), (end, "end", INK)]
    points = path(ax, nodes, {1: "$G_t$"}, gap=1)
    back_up(ax, points[-1], points[0])
    caption(ax, r"$\hat v(S_t) = \mathbf{w} \cdot \mathbf{x}(S_t)$", "the return, $G_t$", x=300)
    label(ax, 560, 8, "each weight moves\nin proportion to\nits feature", GREY, "left")


# Into the lessons


def png(name: str) -> bytes:
    draw, bottom, top = DIAGRAMS[name]
    figure = Figure(figsize=(WIDTH / 100, (top - bottom) / 100), facecolor="white")
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(bottom, top))
    ax.set_axis_off()
    draw(ax)
    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, dpi=200)  # twice the size that it is shown at, for projectors and phones
    Image.open(full).convert("RGB").quantize(32, Image.Quantize.FASTOCTREE).save(small, "png", optimize=True)
    return small.getvalue()


def tag(name: str) -> str:
    if name not in DIAGRAMS:
        raise ValueError(f"there is no diagram called {name!r}. The diagrams: {', '.join(DIAGRAMS)}")
    words, picture = inspect.getdoc(DIAGRAMS[name][0]), base64.b64encode(png(name)).decode()
    return f'<img data-diagram="{name}" alt="{words}" width="{WIDTH}" src="data:image/png;base64,{picture}">'


def fill(lesson: Path) -> None:
    notebook = nbformat.read(lesson, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "markdown" and TAG.search(cell.source)]
    for cell in cells:
        cell.source = TAG.sub(lambda found: tag(found[1]), cell.source)
    if cells:
        nbformat.write(notebook, lesson)
        print(lesson.name)


if __name__ == "__main__":
    for lesson in sorted([*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("assignments/*.ipynb")]):
        if lesson.name.startswith(tuple(sys.argv[1:] or [""])):
            fill(lesson)
