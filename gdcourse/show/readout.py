"""The numbers and words under a figure."""

from collections.abc import Sequence
from html import escape
from numbers import Real
from typing import Any

from ..explain import explain
from .panel import Panel
from .scene import Scene, Trail
from .style import number
from .tables import Table


class Readout:
    """A row for each run, then each number, sentence or table that the function returned."""

    def __init__(self, scene: Scene, panels: Sequence[Panel], verdict: bool) -> None:
        self.trails = [trail for trail in scene.trails if not trail.in_bundle]
        rows = [_row(scene, trail, panels, verdict) for trail in self.trails]
        self.headers = list(dict.fromkeys(name for row in rows for name in row))
        self.rows = [[number(row.get(name, "")) for name in self.headers] for row in rows]
        shown = {name: value for name, value in scene.values.items() if not name.startswith("_")}
        self.facts = {name: number(v) for name, v in shown.items() if isinstance(v, Real | str)}
        self.tables = [value for value in shown.values() if isinstance(value, Table)]
        if self.tables or len(self.headers) == 2:  # the lesson has its own, or there is no reading
            self.rows = []

    def __str__(self) -> str:
        parts = [f"{name}: {value}" for name, value in self.facts.items()]
        parts += [repr(Table(self.rows, self.headers))] if self.rows else []
        return "\n".join(parts + [repr(table) for table in self.tables])

    def html(self) -> str:
        facts = [f"{escape(name)}: <b>{escape(value)}</b>" for name, value in self.facts.items()]
        parts = [f"<p>{' &emsp; '.join(facts)}</p>"] if facts else []
        if self.rows:
            head = "".join(f"<th>{escape(name)}</th>" for name in self.headers)
            body = "".join(map(_html_row, self.trails, self.rows))
            kind = "gd-verdicts" if self.headers[-1] == "how it ends" else "gd-numbers"
            parts.append(
                f"<table class='{kind}'><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
            )
        return "".join(parts + [table._repr_html_() for table in self.tables])


def _row(scene: Scene, trail: Trail, panels: Sequence[Panel], verdict: bool) -> dict[str, Any]:
    row = {"run": trail.name, scene.clock: trail.times[trail.now]}
    for panel in panels:
        row |= panel.readings(scene, trail)
    if verdict:
        if "verdict" not in trail.cache:
            trail.cache["verdict"] = explain(trail.run).headline
        row["how it ends"] = trail.cache["verdict"]
    return row


def _html_row(trail: Trail, row: list[str]) -> str:
    cells = [escape(cell) for cell in row]
    cells[0] = f'<span style="color: {trail.style["color"]}">●</span> {cells[0]}'
    unbroken = "".join(f'<td style="white-space: nowrap">{cell}</td>' for cell in cells[:-1])
    return f"<tr>{unbroken}<td>{cells[-1]}</td></tr>"
