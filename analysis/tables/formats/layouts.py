"""The ways in which a JSON object holds a table, other than as a list of records."""

from typing import Any

Object = dict[str, Any]


def rows_in(value: Object) -> tuple[list[Any], Object]:
    """The table's rows, if there is one, and whatever else the object holds."""
    for layout in (_names_beside_rows, _lists_as_columns, _objects_by_key):
        rows, used = layout(value)
        if rows:
            return rows, {key: part for key, part in value.items() if key not in used}
    return [], value


def are(items: Any, kind: Any) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(i, kind) for i in items)


def _names_beside_rows(value: Object) -> tuple[list[Any], set[str]]:
    names = next((key for key in ("columns", "fields", "headers") if are(value.get(key), str)), "")
    body = next((key for key, part in value.items() if are(part, list)), "")
    if not (names and body):
        return [], set()
    header, rows, index = value[names], value[body], value.get("index")
    if isinstance(index, list) and len(index) == len(rows) and index != list(range(len(rows))):
        header, rows = ["index", *header], [[i, *row] for i, row in zip(index, rows, strict=True)]
    if len(set(header)) < len(header) or any(len(row) > len(header) for row in rows):
        return [header, *rows], {names, body, "index"}
    return [dict(zip(header, row, strict=False)) for row in rows], {names, body, "index"}


def _lists_as_columns(value: Object) -> tuple[list[Any], set[str]]:
    columns = {k: v for k, v in value.items() if isinstance(v, list) and not are(v, dict | list)}
    if len(columns) < 2 or len(set(map(len, columns.values()))) > 1:
        return [], set()
    rows = zip(*columns.values(), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows], set(columns)


def _objects_by_key(value: Object) -> tuple[list[Any], set[str]]:
    """Each object is a row; or a column, as pandas saves a frame."""
    parts = list(value.values())
    if len(parts) < 2 or not are(parts, dict):
        return [], set()
    keys = dict.fromkeys(key for part in parts for key in part)
    if sum(map(len, parts)) * 2 <= len(keys) * len(parts):
        return [], set()  # they have little in common
    if not _are_columns(parts, list(keys)):
        return [{"_key" if "key" in keys else "key": k} | v for k, v in value.items()], set(value)
    is_counted = list(keys) == list(map(str, range(len(keys))))
    rows = [
        ({} if is_counted else {"index": key})
        | {name: part.get(key) for name, part in value.items()}
        for key in keys
    ]
    return rows, set(value)


def _are_columns(parts: list[Object], keys: list[str]) -> bool:
    """A column's cells are of one kind. Where that tells nothing, rows outnumber columns."""

    def is_mixed(cells: Any) -> bool:
        return len({isinstance(cell, str) for cell in cells if cell is not None}) > 1

    if any(is_mixed(part.values()) for part in parts):
        return False
    is_mixed_across = any(is_mixed(part.get(key) for part in parts) for key in keys)
    return is_mixed_across or len(keys) > len(parts) or "0" in keys
