"""Figures and goals as Markdown tables."""

from tabulate import tabulate


def number(value):
    if isinstance(value, str):
        return value
    places = 0 if isinstance(value, int) or abs(value) >= 100 else 1 if abs(value) >= 10 else 2
    return f"{value:,.{places}f}"


def markdown(headings, rows):
    cells = [[number(cell) for cell in row] for row in rows]
    sides = ["left" if isinstance(cell, str) else "right" for cell in rows[0]] if rows else None
    return tabulate(cells, headings, "pipe", disable_numparse=True, colalign=sides)


def verdict(is_met):
    return "met" if is_met else "missed"


def goal(work, figure, beside, base, factor=1, at_least=False):
    """A row for `goals`: `figure` is to be at most `factor` times `base`, which `beside` names."""
    is_met = figure >= factor * base if at_least else figure <= factor * base
    wanted = f"{'≥' if at_least else '≤'} {f'{factor}x ' * (factor != 1)}{beside}"
    return [work, wanted, figure, base, figure / base, verdict(is_met)]


def goals(rows):
    if not rows:
        return "No goal can be judged from these systems alone."
    return markdown(["Work", "Goal", "Figure", "Beside", "Ratio", "Result"], rows)
