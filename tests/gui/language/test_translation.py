import re
import shutil

import pytest
from PySide6.QtCore import QTranslator
from PySide6.QtWidgets import QDialogButtonBox

from golutra_py.gui.language.catalogues import use_language
from golutra_py.gui.language.wording import sentence_and_detail, worded, worded_error
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Code, Phrase
from tests.translations import CATALOGUE, entries, update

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


def test_a_text_is_shown_as_it_is_and_never_matched(chinese):
    english = Phrase.EXITED.detailed("Exit code 3")
    assert worded(english) == english
    assert sentence_and_detail(english) == ("The program exited.", "Exit code 3")


def test_a_code_of_a_later_release_shows_its_name_and_its_detail(chinese):
    assert worded(Code(name="of_a_later_release", detail="Exit code 3")) == "of_a_later_release\nExit code 3"


def test_the_engines_words_and_qts_own_are_chinese(chinese):
    assert worded(Phrase.EXITED.code(Phrase.EXIT_CODE.code(code=3))) == "程序已退出。\n退出码 3"
    refused = RefusedError(Phrase.KEY_NOT_IN_VARIABLE.code(name="a{0}", variable="B"))
    assert worded_error(refused) == "在变量 B 中找不到配置 a{0} 的密钥。"
    assert sentence_and_detail(Phrase.API_ERROR.code("429 {quota} %n")) == (
        "本回合因错误而结束。",
        "429 {quota} %n",
    )
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    assert box.buttons()[0].text() == "取消"
