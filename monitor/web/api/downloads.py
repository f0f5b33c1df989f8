"""Answers that a browser saves as a file."""

import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from fastapi import Response

from monitor.reading.formats.spreadsheet import write_csv


class Download(Response):
    @classmethod
    def named(cls, file_name: str, content: str | bytes) -> Self:
        """A download with a file name. The name is not escaped, so it must not come from a user."""
        return cls(content, headers={"Content-Disposition": f'attachment; filename="{file_name}"'})


class CsvResponse(Download):
    media_type = "text/csv"

    @classmethod
    def of_rows(
        cls, file_name: str, rows: Iterable[Mapping[str, object]], columns: Sequence[str]
    ) -> Self:
        write_csv(rows, columns, out := io.StringIO())
        return cls.named(file_name, out.getvalue())

    def render(self, content: str) -> bytes:
        # Without the byte-order mark, Excel reads UTF-8 as a local code page.
        return content.encode("utf-8-sig")
