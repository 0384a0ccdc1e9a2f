"""Tables with named columns, as CSV or JSON."""

import csv
import io
import json
from pathlib import Path
from typing import Any

from fastseg.io.write import new_file

type Table = dict[str, list[Any]]

TABLES = (".csv", ".json")


def axis_names(ndim: int) -> tuple[str, ...]:
    return ("plane", "row", "column")[-ndim:]


def records(table: Table) -> list[dict[str, Any]]:
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def _inert(cell: Any) -> Any:
    """A spreadsheet would take such text for a formula."""
    is_live = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_live else cell


def write_table(path: Path, table: Table, *, overwrite: bool) -> None:
    text = io.StringIO()
    if path.suffix.lower() == ".json":
        json.dump(records(table), text)
    else:
        rows = zip(*(map(_inert, column) for column in table.values()), strict=True)
        csv.writer(text).writerows([table, *rows])
    with new_file(path, overwrite=overwrite) as file:
        file.write(text.getvalue().encode(errors="backslashreplace"))
