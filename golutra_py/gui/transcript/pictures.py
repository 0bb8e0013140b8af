"""Finds the images that messages name, loads them through the engine, and lays out their thumbnails."""

import base64
import re
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

from PySide6.QtCore import QBuffer, QByteArray, QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QImageReader, QPainter, QPainterPath

from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.threads import in_thread
from golutra_py.gui.transcript.canvas import Canvas, Control
from golutra_py.gui.transcript.item import Host, Item, Thumbnail
from golutra_py.gui.transcript.links import FileReference
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.models import IMAGE_SUFFIXES, Message
from golutra_py.protocol.requests import ReadFile

MOST_IN_MESSAGE, MOST_KEPT = 6, 100
_MOST_CHARS, _MOST_TRIES = 20_000, 10
THUMBNAIL = QSize(240, 140)
_FORMATS = (b"png", b"jpeg", b"gif", b"webp")
_ROOT, _ENDING = r"(?:/|[A-Za-z]:\\)", "|".join(map(re.escape, IMAGE_SUFFIXES))
_NOT_ASCII = r"[^\W\x00-\x7f]"  # in Chinese, no space stands between such letters and a path
_IMAGE_PATH = re.compile(
    rf"(?<!\S)(?:(['\"])({_ROOT}[^'\"\n]{{1,500}}(?:{_ENDING}))\1|({_ROOT}\S{{1,500}}(?:{_ENDING})))(?!\w)", re.I
)
_NAMED_BY_AGENT = re.compile(
    rf"[`<]([^`<>\n]{{1,500}}(?:{_ENDING}))[`>]"
    rf"|\]\((?!\w+://)([^()<>\n]{{1,500}}(?:{_ENDING}))\)"
    rf"|(?:(?<![\w./\\:~@%+-])|(?<=[A-Z])(?={_NOT_ASCII}))(?:{_NOT_ASCII}{{0,99}}file://)?"
    rf"((?:{_NOT_ASCII}{{0,99}}[A-Z]:)?[\w./\\@%+-]{{1,500}}?(?:{_ENDING}))(?![A-Z0-9_/]|{_ENDING})",
    re.I,
)
_PASTED = re.compile(r"attachments[/\\][0-9a-f]{8}[/\\]image\.png\Z")


class _Key(NamedTuple):
    occasion: Hashable
    paths: tuple[str, ...]


def decode_image(encoded: str, largest: QSize) -> QImage:
    """Return the image, no larger than that, or a null one if it is damaged or of another format."""
    buffer = QBuffer()
    buffer.setData(QByteArray(base64.b64decode(encoded)))
    reader = QImageReader(buffer)
    reader.setAutoTransform(True)
    image = reader.read() if reader.format().data() in _FORMATS else QImage()
    if image.width() <= largest.width() and image.height() <= largest.height():
        return image
    return image.scaled(largest, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)


def images_named(text: str) -> list[tuple[str, ...]]:
    """Return each image that an agent's words name, as the paths that may be meant, the likeliest first."""
    found = []
    for quoted, linked, bare in _NAMED_BY_AGENT.findall(text[:_MOST_CHARS]):
        readings = [name := quoted or linked or bare, unquote(name)]
        starts = [letter.end() for letter in re.finditer(_NOT_ASCII, bare)]
        starts.sort(key=lambda start: not bare[start].isascii())
        readings += [bare[start:] for start in starts if bare[start:].lower() not in IMAGE_SUFFIXES]
        found.append(tuple(dict.fromkeys(readings))[:_MOST_TRIES])
    return list(dict.fromkeys(found))


class Thumbnails(QObject):
    """Loads each image when its message is first laid out. One that cannot be read stays a path. Signals: loaded."""

    loaded = Signal()

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self._images: dict[_Key, tuple[str, QImage] | None] = {}
        mirror.synced.connect(self._forget_missing)

    def of(self, message: Message) -> tuple[Thumbnail, ...]:
        """Return those of a message. A reply counts once it is whole, and a shell's never."""
        author = self._mirror.members.get(message.member_id or MemberId(0))
        if message.author_kind == "user":
            words = {match[2] or match[3]: match[0] for match in _IMAGE_PATH.finditer(message.text[:_MOST_CHARS])}
            found = self._of(message.id, message.member_id, [(path,) for path in words])
            return tuple(one._replace(replaces=words[one.path]) if _PASTED.search(one.path) else one for one in found)
        if message.author_kind == "member" and author and author.is_agent and not message.streaming:
            return self.of_words(message.id, author.id, message.text)
        return ()

    def of_words(self, occasion: Hashable, author_id: MemberId | None, text: str) -> tuple[Thumbnail, ...]:
        """Return those that an agent names. On another `occasion` they are read anew, since they may have changed."""
        return self._of(occasion, author_id, images_named(text))

    def _of(
        self, occasion: Hashable, author_id: MemberId | None, named: list[tuple[str, ...]]
    ) -> tuple[Thumbnail, ...]:
        if (workspace := self._mirror.workspace) is None:
            return ()
        found: dict[str, Thumbnail] = {}
        for paths in named[:MOST_IN_MESSAGE]:
            if (key := _Key(occasion, paths)) not in self._images:
                self._mirror.spawn(self._load(workspace.id, author_id, key))
            loaded = self._images[key] = self._images.pop(key, None)  # the last used are the last forgotten
            if loaded is not None:
                found[loaded[0]] = Thumbnail(*loaded, "")
        while len(self._images) > MOST_KEPT:
            del self._images[next(iter(self._images))]
        return tuple(found.values())

    def _forget_missing(self) -> None:
        """Try those again that may have failed only because the link was down."""
        self._images = {key: image for key, image in self._images.items() if image is not None}

    async def _load(self, workspace_id: WorkspaceId, author_id: MemberId | None, key: _Key) -> None:
        for path in key.paths:
            with suppress(RefusedError):
                content = await self._mirror.call(ReadFile(workspace_id=workspace_id, member_id=author_id, path=path))
                image = await in_thread(decode_image, content.image, THUMBNAIL * 2)  # sharp on a dense display
                if not image.isNull():
                    self._images[key] = path, image
                    self.loaded.emit()
                return


def write_thumbnails(canvas: Canvas, item: Item, host: Host) -> None:
    write_images(canvas, item.thumbnails, lambda reference: host.open_file(reference, item.message))


def write_images(canvas: Canvas, thumbnails: Iterable[Thumbnail], show: Callable[[FileReference], None]) -> None:
    x, bottom = canvas.left, canvas.y
    for path, image, _ in thumbnails:
        size = image.size().scaled(THUMBNAIL.boundedTo(image.size()), Qt.AspectRatioMode.KeepAspectRatio)
        if x > canvas.left and x + size.width() > canvas.right:
            x, canvas.y = canvas.left, bottom
        area = QRectF(x, canvas.y + 4, size.width(), size.height())
        canvas.draw(area, partial(_paint, image, area))
        canvas.box(area, "", "border", radius=6)
        label = translate("Transcript", "Show the image {name}").format(name=re.split(r"[/\\]", path)[-1])
        canvas.control(Control(label, partial(show, FileReference(path)), look="area"), area)
        x, bottom = area.right() + 8, max(bottom, area.bottom() + 4)
    canvas.y = bottom


def _paint(image: QImage, area: QRectF, painter: QPainter) -> None:
    outline = QPainterPath()
    outline.addRoundedRect(area, 6, 6)
    painter.save()
    painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(area, image)
    painter.restore()
