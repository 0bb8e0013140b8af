import random

import pytest
from PySide6.QtGui import QImage, QPainter

from golutra_py.gui.transcript import markdown
from golutra_py.gui.transcript.canvas import Canvas
from golutra_py.gui.transcript.highlight import highlight
from golutra_py.gui.transcript.markdown import share_width, write_growing_markdown, write_markdown

PIECES = [
    *("# ", "> ", "- ", "1. ", "    ", "```", "```py\n", "~~", "**", "*", "`", "|", "|-|:-:|\n", "---", "\\", "\t"),
    *("[a](http://b)", "![", "](", ")", "<i>", "&amp;", "@x", "[r]: /u", "word", "中文", "👩‍💻", "שלום", " "),
    *("\n", "\n", "\n\n", "\r\n"),
]


def laid_out(source, width=400):
    canvas = Canvas(0, width)
    write_markdown(canvas, source)
    return canvas


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("# Title\ntext\nnext", ["Title", "text\nnext"]),
        ("1. a\n   - b\n\n   > c\n2.\n3. d\n\nafter", ["a", "b", "c", "d", "after"]),
        ("```nonsense\r\n<a>\r\n\r\n  b", ["<a>", "", "  b"]),
        ("| a |\n|---|\n\nafter", ["a", "after"]),
    ],
)
def test_blocks_keep_their_words_in_order(source, expected):
    assert [text.paragraph.text for text in laid_out(source).texts] == expected


def test_any_source_is_laid_out_within_its_width():
    chance = random.Random(1)
    image = QImage(400, 400, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        for _ in range(400):
            source = "".join(chance.choices(PIECES, k=chance.randrange(40)))
            canvas = laid_out(source)
            canvas.paint(painter, 0, 400, {0: (0, 1)})
            assert all(text.origin.x() + text.paragraph.width <= 401 for text in canvas.texts), source


def test_text_that_is_too_costly_to_parse_is_shown_as_it_is():
    source = "**" + "[" * 50_000 + "**"
    assert markdown.parse(source) is None
    assert [text.paragraph.text for text in laid_out(source).texts] == [source]


def test_a_growing_reply_looks_like_the_whole_but_only_its_end_is_parsed(monkeypatch):
    source = "# Title\n\nSome *words*.\n\n- a\n\n- b\n\n```py\nx = 1\n\ny = 2\n```\n| a |\n|---|\n| 1 |\n\n" * 20
    parse, parsed = markdown.parse, []
    monkeypatch.setattr(markdown, "parse", lambda text: parsed.append(len(text)) or parse(text))
    for end in range(0, len(source) + 7, 7):
        write_growing_markdown(grown := Canvas(0, 400), source[:end], reply_id=1)
    assert max(parsed) < len(source) / 10
    whole = laid_out(source)
    assert [(each.paragraph.text, each.top) for each in grown.texts] == [
        (each.paragraph.text, each.top) for each in whole.texts
    ]


def test_a_wrapped_line_of_code_goes_on_further_right():
    (text,) = laid_out("```py\n    call(" + "argument, " * 8 + ")\n```").texts
    lines = text.paragraph.layout
    assert lines.lineAt(1).x() > lines.lineAt(0).cursorToX(4)[0]
    start = lines.lineAt(1).textStart()
    assert text.paragraph.position_at(next(text.paragraph.areas(start, start + 1)).topLeft()) == start


def test_code_is_coloured_and_unchanged():
    code = '\ndef f():\n\treturn """a\n\nb"""\n'
    lines = highlight(code, "Python")
    assert "\n".join("".join(span.text for span in line) for line in lines) == code
    assert (lines[1][0].text, lines[1][0].color) == ("def", "code_keyword")


def test_wide_columns_share_what_narrow_ones_leave():
    assert share_width([50, 900, 400], 450) == [50, 200, 200]
    assert share_width([50, 60], 450) == [50, 60]
