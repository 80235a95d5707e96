"""A whole figure as pixels: its panels side by side, and their legend."""

import io
import threading
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from PIL import Image

from .canvas import Canvas, Legend, Sheet
from .panel import Panel
from .scene import Scene
from .style import SETTINGS, Type

SIZES = {1: (700, 340), 2: (440, 345), 3: (340, 310), 4: (440, 270)}  # a panel, by their number
DRAWING = threading.RLock()  # some versions of JupyterLab run widgets on a second thread


class Picture:
    def __init__(self, panels: Sequence[Panel]) -> None:
        if len(panels) not in SIZES or not all(isinstance(panel, Panel) for panel in panels):
            raise TypeError("A figure takes one to four panels, such as gd.LossCurve().")
        with DRAWING, matplotlib.rc_context(SETTINGS):
            self.canvases = [Canvas(panel, *SIZES[len(panels)]) for panel in panels]
        self.columns = 3 if len(panels) == 3 else min(2, len(panels))
        self.legend: Legend | None = None
        self.legend_key: Any = None
        self.narrow = False  # in a narrow window, the legend takes more rows

    def render(self, scene: Scene) -> list[Image.Image]:
        """An image for each panel, then one for the legend if there is one."""
        with DRAWING, matplotlib.rc_context(SETTINGS), np.errstate(all="ignore"):
            images = [canvas.render(scene) for canvas in self.canvases]
            entries: dict[str, Any] = dict.fromkeys(trail.name for trail in scene.trails)
            for canvas in self.canvases:
                for artist, label in zip(*canvas.ax.get_legend_handles_labels()):
                    entries[label] = entries.get(label) or artist
            entries = {label: artist for label, artist in entries.items() if artist}
            key = [(label, getattr(a, "get_color", str)()) for label, a in entries.items()]
            width = 420 if self.narrow else 700 if self.columns == 1 else 860
            if (str(key), width) != self.legend_key:
                self.legend_key = str(key), width
                self.legend = Legend(entries, width) if entries else None
        return images + ([self.legend.image] if self.legend else [])

    def sharp(self, scale: float) -> list[Image.Image]:
        """The last images again, with more pixels."""
        sheets: list[Sheet] = [*self.canvases, *([self.legend] if self.legend else [])]
        with DRAWING, matplotlib.rc_context(SETTINGS), np.errstate(all="ignore"):
            return [sheet.sharp(scale) for sheet in sheets]

    def joined(self, images: list[Image.Image]) -> Image.Image:
        """The images from `render` or `sharp` as one."""
        count = len(self.canvases)
        rows = [images[i : min(i + self.columns, count)] for i in range(0, count, self.columns)]
        rows += [[strip] for strip in images[count:]]
        width = max(sum(image.width for image in row) for row in rows)
        page, top = Image.new("RGB", (width, sum(row[0].height for row in rows)), "white"), 0
        for row in rows:
            for i, image in enumerate(row):
                page.paste(image, ((width - len(row) * image.width) // 2 + i * image.width, top))
            top += row[0].height
        return page

    def still(self) -> tuple[bytes, int]:
        """A small, sharp PNG to save in the notebook, and the width to show it at."""
        page = self.joined(self.sharp(2))
        # The octree is fast but merges pale shades. Spreading those out first keeps them apart.
        levels = np.arange(256) / 255
        spread = np.round(255 * (0.5 * levels + 0.5 * levels**8)).astype(int)
        palette = page.point(list(spread) * 3).quantize(255, Image.Quantize.FASTOCTREE)
        colours = np.interp(palette.getpalette() or [], spread, np.arange(256)).round().astype(int)
        palette.putpalette(np.where(colours > 252, 255, colours).tolist())
        return encoded(palette, "PNG"), page.width // 2


def encoded(image: Image.Image, form: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def quick_frames(images: list[Image.Image]) -> list[bytes]:
    """JPEG is the quickest to encode. A busy picture gives up some quality to stay under 100 kB."""
    for quality in (82, 65, 45):
        frames = [encoded(image, "JPEG", quality=quality, subsampling=0) for image in images]
        if sum(map(len, frames)) <= 100_000 * Type.scale**2:
            break
    return frames
