import ast
import re
import shutil

import pytest
from PySide6.QtCore import QTranslator
from PySide6.QtWidgets import QDialogButtonBox

from golutra_py.gui.language.catalogues import use_language
from golutra_py.gui.language.engine_sentences import SENTENCES, TEMPLATES
from golutra_py.gui.language.wording import translate_engine, translate_phrase
from golutra_py.protocol.phrases import Phrase
from tests.translations import CATALOGUE, ROOT, entries, update

FIELD = re.compile(r"\{[^}]*\}")


@pytest.fixture
def chinese():
    use_language("zh_CN")
    yield
    use_language("en")


def test_every_string_is_translated_with_its_fields(tmp_path):
    update(fresh := shutil.copy(CATALOGUE, tmp_path))
    assert entries(fresh) == entries(CATALOGUE), "run `make translations`"
    assert len(entries(fresh)) > 400
    for (_, source), translation in entries(fresh).items():
        assert translation, source
        assert sorted(FIELD.findall(translation)) == sorted(FIELD.findall(source))


def test_the_compiled_file_matches_the_catalogue():
    translator = QTranslator()
    assert translator.load(str(CATALOGUE.with_suffix(".qm")))
    assert {key: translator.translate(*key) for key in entries(CATALOGUE)} == entries(CATALOGUE)


def test_the_engine_still_says_what_is_translated_for_it():
    said = "\0".join(
        node.value
        for path in (ROOT / "golutra_py").rglob("*.py")
        if path.relative_to(ROOT).parts[1] != "gui"
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    pieces = {piece.strip() for text in (*SENTENCES, *TEMPLATES) for piece in re.split(r"\{\d\}|(?<=\.) ", text)}
    assert [piece for piece in pieces if piece not in said] == []


def test_the_engines_words_and_qts_own_are_chinese(chinese):
    assert translate_phrase(Phrase.EXITED.detailed("Exit code 3")) == "程序已退出。\n退出码 3"
    assert translate_engine("The key of the profile a{0} is not in $B.") == "在 $B 中找不到配置 a{0} 的密钥。"
    assert translate_phrase(Phrase.API_ERROR.detailed("429 {quota} %n")) == "本回合因错误而结束。\n429 {quota} %n"
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    assert box.buttons()[0].text() == "取消"
