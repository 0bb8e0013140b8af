"""The database's formats. Step n takes it from version n to n + 1; a released step never changes."""

from golutra_py.storage.formats import (
    format_1,
    format_2,
    format_3,
    format_4,
    format_5,
    format_6,
    format_7,
    format_8,
    format_9,
    format_10,
    format_11,
    format_12,
    format_13,
    format_14,
)

_FORMATS = (
    *(format_1, format_2, format_3, format_4, format_5, format_6, format_7, format_8, format_9, format_10),
    *(format_11, format_12, format_13, format_14),
)
MIGRATIONS: tuple[str, ...] = tuple(one.STEP for one in _FORMATS)
