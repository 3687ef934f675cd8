"""The sheets of all the files in one upload, each under a name that tells it from the others."""

from collections.abc import Sequence
from dataclasses import replace

from common.errors import Refusal
from common.sheets.limits import check_file_size, check_size
from common.sheets.reading import read_sheets
from common.sheets.sheet import Sheet
from common.uploads import File


def sheets_of(files: Sequence[File], position: int) -> list[Sheet]:
    file = files[position]
    if len(files) == 1:
        return read_sheets(file.data, file.label)
    namesakes = sum(other.label == file.label for other in files[:position])
    label = f"{file.label} ({namesakes + 1})" if namesakes else file.label
    try:
        sheets = read_sheets(file.data, file.label)
    except Refusal as refusal:
        raise type(refusal)(f"{label}: {refusal}") from refusal
    return [
        replace(sheet, name=label if sheet.name == file.label else f"{label} › {sheet.name}")
        for sheet in sheets
    ]


def sheets_by_file(files: Sequence[File]) -> list[list[Sheet]]:
    """The limits on size hold for the files together."""
    check_file_size(sum(len(file.data) for file in files))
    found, rows, cells = [], 0, 0
    for position in range(len(files)):
        found.append(sheets_of(files, position))
        for sheet in found[-1]:
            rows += len(sheet.rows)
            cells += len(sheet.rows) * len(sheet.rows[0].cells)
        check_size(rows, 0, cells)
    return found
