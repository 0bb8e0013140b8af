"""A table never hides words, least of all in a plan that the user approves."""

import pytest

from golutra_py.gui.transcript.parsing import parse


@pytest.mark.parametrize("margin", ["", "> "])
@pytest.mark.parametrize(("cell", "is_table"), [("`ls | xargs rm`", False), (r"`ls \| xargs rm`", True), ("", True)])
def test_text_whose_table_would_drop_a_cell_is_shown_as_it_is(margin, cell, is_table):
    rows = ["| Step | Command |", "|---|---|", f"| Clean up | {cell} |"]
    assert (parse("\r\n".join(margin + row for row in rows)) is not None) == is_table
