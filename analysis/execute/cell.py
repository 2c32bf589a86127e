"""Run code the way a notebook runs a cell, under watch."""

import ast
from typing import Any

import pandas as pd

from analysis.execute import layout
from analysis.execute.frames import Shelves
from analysis.execute.keeping import Keeper
from analysis.execute.labels import has_labels
from analysis.execute.watch import rounding
from analysis.execute.watch.hooks import Watch
from analysis.execute.watch.rewrite import WATCH, watched
from analysis.execute.watch.trail import Seen, rows_tested, seen, units_of
from analysis.execute.wholes import Rows
from analysis.results import COLUMNS_BEHIND, ROWS_BEHIND
from analysis.scripts import reads_df

SCRIPT, LAST = "<code>", "<last expression>"


class Cell:
    def __init__(self, given: dict[str, Any], shelves: Shelves, sinks: list[int]) -> None:
        self._shelves, self._keeper = shelves, Keeper(sinks, shelves.tables.originals)
        self._answers: list[tuple[str, object, object]] = []
        self._shown: Seen | None = None
        self.wholes: dict[str, Rows] = {}
        """All the rows of the tables that are reported only in part."""
        self._names = {"__name__": "__main__", **given, **shelves.by_name}
        self._watch = Watch(self._names, shelves.tables.originals)
        self._names |= {WATCH: self._watch, "round": rounding.rounded, "format": rounding.formatted}
        self._names |= {"answer": self._answer, "keep": self._keeper.keep}

    def run(self, code: str) -> None:
        tree = ast.parse(code, SCRIPT)
        if self._shelves.main and reads_df(tree):
            self._names["df"] = self._shelves.tables[self._shelves.main]
        constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
        self._watch.observer.typed.update(constants)
        last = tree.body[-1] if tree.body else None
        if isinstance(last, ast.Expr):
            target = ast.Name(LAST, ast.Store())
            tree.body[-1] = ast.copy_location(ast.Assign([target], last.value), last)
        exec(compile(watched(tree), SCRIPT, "exec"), self._names)

    def result(self, most_cells: int, *, has_printed: bool) -> dict[str, Any]:
        """What was given to `answer`, or else the last expression."""
        text, value, table = self._answers[0] if self._answers else self._unspoken(has_printed)
        watch = self._watch
        watch.observe(watch.observer.used, value, table)
        watch.observe(watch.observer.kept, self._keeper.frames)
        watch.record.found(watch.observer.figures.as_percentages(text))
        field = watch.observer.figures.field_of(value)
        value, table = layout.value_and_table(value, table, most_cells)
        if table is None and text:  # so that what was kept can be looked over and downloaded
            table = next(iter(self._keeper.frames), None)
        return {
            "value": layout.as_json(value),
            "table": None if table is None else self._table(table, most_cells),
            "text": text,
            "unit": field.unit if field else "",
            "kept": self._keeper.write(),
            "is_blank": value is not None and pd.isna(value) is True,
        }

    def workings(self) -> dict[str, Any]:
        watch = self._watch
        report: dict[str, Any] = watch.observe(watch.record.report) or {}
        if watch.has_lost_track:  # half an account of the rows would mislead
            return {"findings": report.get("findings", [])}
        return report | {"behind": watch.observe(self._rows_behind)}

    def _unspoken(self, has_printed: bool) -> tuple[str, object, object]:
        value = self._names.get(LAST)
        if (value is None or layout.is_drawing(value)) and not has_printed:
            value = self._names.get("result")  # where small models are used to leaving it
        if (rows := rows_tested(value)) is not None:
            value = self._watch.item(rows, value)  # a column of true and false would tell nothing
        return "", value, None

    def _table(self, table: object, most_cells: int) -> dict[str, Any]:
        frame, units = layout.frame_of(table), units_of(table)
        is_labelled = has_labels(table, self._shelves.tables.originals.values())
        self.wholes["table"] = Rows(frame, units, is_labelled)
        self._shown = seen(table)
        return layout.table_of(frame, most_cells, units, is_labelled=is_labelled)

    def _rows_behind(self) -> dict[str, Any] | None:
        if not (found := self._watch.record.behind(self._shown)):
            return None
        (frame, positions, name), originals = found, self._shelves.tables.originals
        is_labelled, units = has_labels(frame, originals.values()), units_of(frame)
        self.wholes["behind"] = Rows(
            frame, units, is_labelled, positions, name, originals.get(name)
        )
        first = frame.iloc[positions[:ROWS_BEHIND], :COLUMNS_BEHIND]
        shown = layout.table_of(first, first.size, units[:COLUMNS_BEHIND], is_labelled=is_labelled)
        return shown | {"row_count": len(positions)}

    def _answer(self, text: object = "", value: object = None, table: object = None) -> None:
        if self._answers:
            raise RuntimeError("call answer() only once, with the whole reply")
        self._answers.append((text, value, table) if isinstance(text, str) else ("", text, table))
