"""What a workbook's reader sees and calamine does not tell: hidden rows and number formats."""

import io
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from xml.etree import ElementTree
from zipfile import ZipFile

import xlrd

from analysis.tables.cells import CURRENCY, UNIT
from analysis.tables.formats.archive import intact
from analysis.tables.formats.merges import Merge

_UNIT = re.compile(f"{CURRENCY}|{UNIT}")
_BUILT_IN = {"9": "0%", "10": "0.00%"}
_UNCALCULATED = rb'<c (?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


@dataclass
class Looks:
    """Of one sheet. Rows and columns count from 0."""

    hidden: list[range] = field(default_factory=list)
    marks: list[tuple[int, int, str]] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    uncalculated: int = 0
    zeros: int = 0
    """Its formulas, if all of them give 0: some programs save that in place of a result."""
    is_known: bool = True


def looks_of(data: bytes, package: ZipFile | None) -> dict[str, Looks]:
    """By the sheets' titles. Empty for a binary workbook (.xlsb), and where they are unreadable."""
    if not package:
        return _of_xls(data)
    with suppress(KeyError, ElementTree.ParseError), intact():
        return _of_ods(package) if "mimetype" in package.namelist() else _of_xlsx(package)
    return {}


@cache
def mark_of(code: str) -> str:
    """A number format's unit, or its pattern of digits such as 000-0000; or nothing."""
    first = re.sub(r"[_*].|\[[^$][^\]]*\]|\[\$-[^\]]*\]", "", code.split(";")[0])
    if re.fullmatch(r"0[-0 ]+0", digits := re.sub(r'["\\]', "", first)):
        return digits
    if "%" in re.sub(r'"[^"]*"|\\.', "", first):
        return "%"
    words = re.findall(
        r'\[\$([^-\]]+)[^\]]*\]|"([^"]*)"|([^-+#0?.,()\s"]+)', first.replace("\\", "")
    )
    units = ("".join(word).strip() for word in words)
    unit = next(filter(_UNIT.fullmatch, units), "")
    # Commas after the digits show thousands or millions, which the stored number is not in.
    is_scaled = re.search(r"[0#],+(?![0#,])", re.sub(r'"[^"]*"', "", first))
    return "".join(re.findall(r"[$£¥€円元원]", unit)) if is_scaled else unit


def _of_xlsx(package: ZipFile) -> dict[str, Looks]:
    paths = {name.lower().replace("\\", "/"): name for name in package.namelist()}

    folder = "xl/" if "xl/workbook.xml" in paths else ""

    def read(path: str) -> bytes:
        return package.read(paths[(path[1:] if path[0] == "/" else folder + path).lower()])

    links = ElementTree.fromstring(read("_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    marks = _style_marks(read("styles.xml")) if f"{folder}styles.xml" in paths else {}
    return {
        sheet.attrib["name"]: _of_xlsx_sheet(read(targets[link]), marks)
        for sheet in ElementTree.fromstring(read("workbook.xml")).iterfind("{*}sheets/{*}sheet")
        for key, link in sheet.attrib.items()
        if key.endswith("}id") and link
    }


def _style_marks(xml: bytes) -> dict[bytes, str]:
    styles = ElementTree.fromstring(xml)
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN | {each.attrib["numFmtId"]: each.attrib["formatCode"] for each in own}
    used = (codes.get(xf.get("numFmtId", ""), "") for xf in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % number: mark for number, mark in enumerate(map(mark_of, used)) if mark}


def _of_xlsx_sheet(xml: bytes, marks: dict[bytes, str]) -> Looks:
    """By patterns, since an XML parser would take longer than reading the cells did."""
    looks = Looks(uncalculated=len(re.findall(_UNCALCULATED, xml)) if b"</f>" in xml else 0)
    results = re.findall(rb"</f><v>([^<]+)", xml) if b"</f><v>0<" in xml else []
    looks.zeros, number = len(results) if set(results) == {b"0"} else 0, 0
    for row in re.findall(rb"<(?:\w+:)?row\b[^>]*", xml) if b"hidden=" in xml else []:
        number = int(said[1]) if (said := re.search(rb"\sr=.(\d+)", row)) else number + 1
        if re.search(rb"\shidden=.(1|true)", row):
            looks.hidden.append(range(number - 1, number))
    styled = rb'c r="([A-Z]+)(\d+)"[^>]*? s="(%b)"' % b"|".join(marks)
    for column, row, style in re.findall(styled, xml) if marks else []:
        looks.marks.append((int(row) - 1, _column_number(column), marks[style]))
    return looks


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _of_xls(data: bytes) -> dict[str, Looks]:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
        marks = [mark_of(book.format_map[xf.format_key].format_str or "") for xf in book.xf_list]
    except Exception:  # it fails in many ways on what other programs write
        return {}
    return {
        sheet.name: Looks(
            hidden=[range(y, y + 1) for y, row in sheet.rowinfo_map.items() if row.hidden],
            marks=[
                (y, x, marks[cell.xf_index])
                for y, row in enumerate(sheet.get_rows())
                for x, cell in enumerate(row)
                if cell.ctype == xlrd.XL_CELL_NUMBER and marks[cell.xf_index]
            ],
        )
        for sheet in book.sheets()
    }


def _of_ods(package: ZipFile) -> dict[str, Looks]:
    found, looks, y = {}, Looks(), 0
    for _, element in ElementTree.iterparse(package.open("content.xml")):
        if element.tag == f"{_TABLE}table":
            found[element.attrib[f"{_TABLE}name"]], looks, y = looks, Looks(), 0
        elif element.tag == f"{_TABLE}table-row":
            rows = range(y, y := y + _count(element, "rows-repeated"))
            if element.get(f"{_TABLE}visibility", "visible") != "visible":
                looks.hidden.append(rows)
            _add_ods_cells(looks, element, rows)
            element.clear()
    return found


def _add_ods_cells(looks: Looks, row: ElementTree.Element, rows: range) -> None:
    x = 0
    for cell in row:
        columns = range(x, x := x + _count(cell, "columns-repeated"))
        if mark := _ods_mark(cell):
            looks.marks += [(y, column, mark) for y in rows for column in columns]
        down, across = _count(cell, "rows-spanned") - 1, _count(cell, "columns-spanned") - 1
        if down or across:
            looks.merges.append(((rows[0], columns[0]), (rows[0] + down, columns[0] + across)))


def _ods_mark(cell: ElementTree.Element) -> str:
    kind, shown = cell.get(f"{_OFFICE}value-type"), cell.findtext("{*}p", "")
    if kind == "percentage":
        return "%"
    if kind == "float" and re.fullmatch(r"0[-\d ]*\d", shown):
        return re.sub(r"\d", "0", shown)
    if kind not in ("currency", "float"):
        return ""
    digits = cell.get(f"{_OFFICE}value", "").partition(".")[0].lstrip("-0")
    is_scaled = sum(map(str.isdigit, shown)) < len(digits)
    units = filter(_UNIT.fullmatch, re.findall(r"[^-+\d.,()\s]+", "" if is_scaled else shown))
    return next(units, cell.get(f"{_OFFICE}currency", ""))


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
