"""The database's formats. Step n takes it from version n to n + 1; a released step never changes."""

from golutra_py.storage.formats import format_1, format_2, format_3, format_4, format_5

MIGRATIONS: tuple[str, ...] = (format_1.STEP, format_2.STEP, format_3.STEP, format_4.STEP, format_5.STEP)
