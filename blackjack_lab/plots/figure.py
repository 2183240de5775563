"""The look that all pictures share."""

import base64
import io

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
INK = "#1A1A1A"


class Picture(Figure):
    """A figure that shows itself in a notebook. It is always opaque, for the sake of dark themes."""

    def __init__(self, width: float = 900, height: float = 400) -> None:
        super().__init__(figsize=(width / 100, height / 100), dpi=100, facecolor="white")

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"image/png": base64.b64encode(to_png(self)).decode(), "text/plain": repr(self)}

    def __repr__(self) -> str:
        return f"<Figure: {self.get_label()}>" if self.get_label() else "<Figure>"


def to_png(figure: Figure) -> bytes:
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    file = io.BytesIO()
    Image.frombuffer("RGBA", size, pixels).convert("RGB").save(file, "png", compress_level=1)
    return file.getvalue()


def use_style() -> None:
    """Make matplotlib's own plots match ours: safe colours, and type that a lecture hall can read."""
    import matplotlib.pyplot as plt

    plt.close(plt.figure())  # starts the notebook's backend now, before it can undo the settings
    mpl.rc("figure", figsize=(9, 4), dpi=100, facecolor="white")
    mpl.rc("font", size=13)
    mpl.rc("axes", prop_cycle=cycler(color=PALETTE), grid=True, axisbelow=True, titlesize=14)
    mpl.rc("axes.spines", top=False, right=False)
    mpl.rc("grid", color="#E4E4E4")
    mpl.rc("lines", linewidth=2.2)
    mpl.rc("legend", fontsize=12, framealpha=0.9, edgecolor="none")
