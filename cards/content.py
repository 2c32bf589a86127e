"""What every layout shows of a Reply: sentences, grids of text and captions."""

import base64
import re
from dataclasses import dataclass

from analysis.chart import Chart
from analysis.data import Cell
from analysis.results import Answer, File, Profile, Table
from cards.numbers import format_column, is_number, tidy_sentence, with_unit
from cards.readings import part_name
from cards.wording import clip, say


@dataclass(frozen=True)
class Grid:
    """A table's cells as text, column by column."""

    headings: list[str]
    columns: list[list[str]]
    numeric: list[bool]
    caption: str


def sentence(answer: Answer) -> str:
    """The model's sentence, or one of ours for code that only gave a result."""
    text, value = tidy_sentence(answer.text), answer.value
    if isinstance(value, bool):
        return text or say("yes" if value else "no")
    if isinstance(value, int | float | str):
        shown = with_unit(value, answer.unit)
        if not text:
            return say("result_value", value=shown)
        if text.rstrip().endswith((":", "：")) and not answer.table:
            return f"{text.rstrip()} {shown}"  # a sentence such as "Total revenue:"
    if text:
        return text
    if answer.table and not answer.table.row_count:
        return say("result_empty")
    return say(
        "result_table" if answer.table else "result_chart" if answer.charts else "result_kept"
    )


def is_headline(answer: Answer) -> bool:
    return bool(answer.code) and len(sentence(answer)) < 160


def data_uri(chart: Chart) -> str:
    return f"data:image/png;base64,{base64.b64encode(chart.png).decode()}"


def grid(table: Table, most_rows: int, most_columns: int) -> Grid:
    headings, rows = table.columns[:most_columns], table.rows[:most_rows]
    cells = [[row[n] for row in rows] for n in range(len(headings))]
    units = table.column_units
    cuts = [
        say(key, shown=shown, total=total)
        for key, shown, total in [
            ("rows_cut", len(rows), table.row_count),
            ("columns_cut", len(headings), len(table.columns)),
        ]
        if shown < total
    ]
    return Grid(
        headings=list(map(heading, headings, units)),
        columns=list(map(format_column, headings, cells, units)),
        numeric=[all(is_number(cell) for cell in column if cell is not None) for column in cells],
        caption=say("join_sentences").join(cuts),
    )


def heading(name: str, unit: str) -> str:
    """A percentage shows its sign in each cell."""
    is_said = re.search(rf"(?<![A-Za-z]){re.escape(unit)}(?![A-Za-z])", name)
    return name if is_said or unit in ("", "%") else f"{name} ({unit})"


def shape(profile: Profile) -> str:
    sizes = [say("rows", count=profile.row_count), say("columns", count=len(profile.columns))]
    return say("join_list").join(sizes)


def summary(file: File) -> str:
    """The line under a file's name."""
    main = file.main_table
    parts = (
        [say("tables", count=len(file.tables))]
        if file.tables and (file.tables[1:] or file.members)
        else []
    )
    parts += [say("members", count=len(file.members))] if file.members else []
    if not main:
        return say("join_list").join(parts)
    name = part_name(file, main.name)
    if not parts:
        return f"{name}: {shape(main)}" if name else shape(main)
    return say("main_table", parts=say("join_list").join(parts), name=name or file.name)


def overview(file: File) -> list[Table]:
    """Its parts if it has several, then the columns of its main table."""
    parts = [_part_table(file)] if len(file.tables) + len(file.members) > 1 else []
    return parts + ([column_table(file.main_table)] if file.main_table else [])


def _part_table(file: File) -> Table:
    """With their titles if they have any, since sheets are often only numbered."""
    tables, gaps = file.tables, [None] * len(file.members)
    names = [each.name for each in tables] + [each.name for each in file.members]
    columns: dict[str, list[Cell]] = {
        "part": [part_name(file, name) or file.name for name in names],
        "title": [*(_title(file, each) for each in tables), *gaps],
        "rows": [*(each.row_count for each in tables), *gaps],
        "columns": [*(len(each.columns) for each in tables), *gaps],
    }
    if not any(columns["title"]):
        del columns["title"]
    rows = list(map(list, zip(*columns.values(), strict=True)))
    headings = [say(f"heading_{what}") for what in columns]
    return Table(columns=headings, rows=rows, row_count=len(rows))


def _title(file: File, table: Profile) -> str:
    return clip(table.title.removeprefix(f"{part_name(file, table.name)} "), 60)


def column_table(profile: Profile) -> Table:
    rows: list[list[Cell]] = []
    for i, column in enumerate(profile.columns):
        first = next((row[i] for row in profile.rows if row[i] is not None), None)
        [example] = format_column(column.name, [first])
        kind = say(f"type_{column.type}") + (f" ({column.unit})" if column.unit else "")
        if column.unit == "%" and isinstance(first, int | float):
            kind, example = say("type_percentage"), f"{first * 100:.6g}%"
        rows.append([column.name, kind, clip(example, 20), column.missing])
    headings = [say(f"heading_{what}") for what in ("column", "type", "example", "blank")]
    return Table(columns=headings, rows=rows, row_count=len(rows))
