"""The language of the window. Widgets read it when they are made, so a change needs a new window."""

from typing import Literal

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from golutra_py.protocol.locations import resource_dir

Language = Literal["en", "zh_CN"]
LANGUAGES: dict[Language, str] = {"en": "English", "zh_CN": "简体中文"}

_installed: list[QTranslator] = []


def use_language(language: Language) -> None:
    while _installed:
        QCoreApplication.removeTranslator(_installed.pop())
    system = QLocale.system()  # its way of writing dates is kept if it fits the language
    fits = system.name() != "C" and system.name().startswith("zh") == (language == "zh_CN")
    QLocale.setDefault(system if fits else QLocale(language))
    if language == "en":
        return
    own, qts = resource_dir() / "translations", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    for name, folder in ((f"qtbase_{language}", qts), (language, str(own))):
        translator = QTranslator()
        if translator.load(name, folder):
            QCoreApplication.installTranslator(translator)
            _installed.append(translator)
