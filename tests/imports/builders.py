"""Tables saved in each of the formats that colleges send."""

import csv
import io
import zipfile
from html import escape

import xlwt
from xlsxwriter import Workbook


def grid(text):
    """Rows from lines with `|` between their cells."""
    return [line.strip().split("|") for line in text.strip().splitlines()]


def as_csv(rows, encoding="utf-8", delimiter=","):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows(rows)
    return output.getvalue().encode(encoding)


def as_xlsx(rows=None, merges=(), **sheets):
    """`merges` are (top, left, bottom, right), from 0."""
    output = io.BytesIO()
    with Workbook(output, {"strings_to_formulas": False, "strings_to_urls": False}) as book:
        for name, table in (sheets or {"Sheet1": rows}).items():
            sheet = book.add_worksheet(name)
            for area in merges:
                sheet.merge_range(*area, "")
            for number, row in enumerate(table):
                sheet.write_row(number, 0, row)
    return output.getvalue()


def as_xls(rows, merges=()):
    book, output = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Sheet1", cell_overwrite_ok=True)
    for top, left, bottom, right in merges:
        sheet.merge(top, bottom, left, right)
    for number, row in enumerate(rows):
        for position, value in enumerate(row):
            if value != "":
                sheet.write(number, position, value)
    book.save(output)
    return output.getvalue()


def _tagged(rows, merges, row_tag, cell, covered=""):
    spans = {(top, left): (bottom - top + 1, right - left + 1) for top, left, bottom, right in merges}
    hidden = {
        (r, c)
        for top, left, bottom, right in merges
        for r in range(top, bottom + 1)
        for c in range(left, right + 1)
    }
    lines = []
    for r, row in enumerate(rows):
        cells = [
            covered if (r, c) in hidden - spans.keys() else cell(escape(text), *spans.get((r, c), (1, 1)), c)
            for c, text in enumerate(row)
        ]
        lines.append(f"<{row_tag}>{''.join(cells)}</{row_tag}>")
    return "".join(lines)


def as_html(rows, merges=(), encoding="gb18030"):
    body = _tagged(
        rows, merges, "tr", lambda text, down, across, _at: f"<td rowspan={down} colspan={across}>{text}</td>"
    )
    return f"<html><head><style>td {{}}</style></head><body><table>{body}</table></body></html>".encode(
        encoding
    )


def as_xml(rows, merges=()):
    def cell(text, down, across, at):
        place = f'ss:Index="{at + 1}" ss:MergeDown="{down - 1}" ss:MergeAcross="{across - 1}"'
        return f'<Cell {place}><Data ss:Type="String">{text}</Data></Cell>' if text else f"<Cell {place}/>"

    table = _tagged(rows, merges, "Row", cell)
    sheet = f'<Worksheet ss:Name="Sheet1"><Table>{table}</Table></Worksheet>'
    return f'<?xml version="1.0"?><Workbook>{sheet}</Workbook>'.encode()


def as_ods(rows, merges=()):
    def cell(text, down, across, _at):
        spans = f'table:number-rows-spanned="{down}" table:number-columns-spanned="{across}"'
        value = f' office:value-type="string"><text:p>{text}</text:p>' if text else ">"
        return f"<table:table-cell {spans}{value}</table:table-cell>"

    table = _tagged(rows, merges, "table:table-row", cell, "<table:covered-table-cell/>")
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        content = f'<table:table table:name="Sheet1">{table}</table:table>'
        file.writestr("content.xml", f"<office:document-content>{content}</office:document-content>")
    return output.getvalue()


WITH_MERGES = [as_xlsx, as_xls, as_html, as_xml, as_ods]
