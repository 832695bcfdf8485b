"""The figures of bench/paper.py: grids of panels, each with one curve a method against the sample size."""

from pathlib import Path
from typing import NamedTuple, Optional

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from PIL import Image

STYLES = {  # Okabe and Ito's colours, with markers that show through each other where curves coincide
    "pseudo": ("#E69F00", "s", 7),
    "one-hop": ("#D55E00", "x", 5),
    "two-hop": ("#0072B2", "o", 7),
    "exact": ("#000000", ".", 5),
    "default": ("#009E73", "^", 5),
}


class Curve(NamedTuple):
    sizes: list[int]
    values: list[float]
    errors: list[float]  # one standard error
    limit: Optional[float] = None  # what theory gives for large samples


Panels = dict[tuple[str, str], dict[str, Curve]]  # by (couplings, graph), then by method


def draw(panels: Panels, label: str, logarithmic: bool, path: Path) -> None:
    rows, columns = (len({key[i] for key in panels}) for i in (0, 1))
    figure = Figure(figsize=(8.4, 2.6 * rows + 0.4), layout="constrained")
    for axes, ((couplings, graph), curves) in zip(figure.subplots(rows, columns).flat, panels.items()):
        axes.set(xscale="log", yscale="log" if logarithmic else "linear")
        for method, curve in curves.items():
            colour, marker, size = STYLES[method]
            axes.errorbar(
                curve.sizes,
                curve.values,
                [2 * error for error in curve.errors],
                color=colour,
                marker=marker,
                markersize=size,
                markerfacecolor="none",
                linewidth=1,
                label=method,
            )
            if curve.limit is not None:
                axes.axhline(curve.limit, color=colour, linestyle=":", linewidth=1)
        axes.set_title(f"{graph}, {couplings} couplings", fontsize=10)
        axes.set_xticks(curve.sizes, [f"{size:,}" for size in curve.sizes])
        axes.set_xticks([], minor=True)
        axes.yaxis.set(
            major_formatter=FuncFormatter(lambda value, _: f"{value:g}"), minor_formatter=NullFormatter()
        )
        if logarithmic:
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.tick_params(labelsize=8)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("sample size", fontsize=10)
    figure.supylabel(label, fontsize=10)
    axes.legend(frameon=False, fontsize=8)
    figure.savefig(path, dpi=90)
    Image.open(path).convert("RGB").quantize(64).save(path, optimize=True)  # a quarter of the size
