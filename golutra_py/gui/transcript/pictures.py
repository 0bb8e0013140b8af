"""Finds the images that messages name, loads them through the engine, and lays out their thumbnails."""

import base64
import re
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QBuffer, QByteArray, QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QImageReader, QPainter, QPainterPath

from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.threads import in_thread
from golutra_py.gui.transcript.canvas import Canvas, Control
from golutra_py.gui.transcript.item import Host, Item, Thumbnail
from golutra_py.gui.transcript.links import FileReference
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId, MessageId, WorkspaceId
from golutra_py.protocol.models import IMAGE_SUFFIXES, Message
from golutra_py.protocol.requests import ReadFile

MOST_IN_MESSAGE, MOST_KEPT = 6, 100
THUMBNAIL = QSize(240, 140)
_FORMATS = (b"png", b"jpeg", b"gif", b"webp")
_ROOT, _ENDING = r"(?:/|[A-Za-z]:\\)", "|".join(map(re.escape, IMAGE_SUFFIXES))
_IMAGE_PATH = re.compile(
    rf"(?<!\S)(?:(['\"])({_ROOT}[^'\"\n]{{1,500}}(?:{_ENDING}))\1|({_ROOT}\S{{1,500}}(?:{_ENDING})))(?!\w)", re.I
)
_NAMED_BY_AGENT = re.compile(
    rf"[`<]([^`<>\n]{{1,500}}(?:{_ENDING}))[`>]"
    rf"|(?<![\w./\\:~@%-])(?:file://)?((?:[A-Za-z]:)?[\w./\\@+-]{{1,500}}(?:{_ENDING}))(?![\w/])",
    re.I | re.ASCII,
)
_PASTED = re.compile(r"attachments[/\\][0-9a-f]{8}[/\\]image\.png\Z")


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


class Thumbnails(QObject):
    """Loads each image when its message is first laid out. One that cannot be read stays a path. Signals: loaded."""

    loaded = Signal()

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self._images: dict[tuple[MessageId, str], QImage | None] = {}  # a later message may mean a newer file
        mirror.synced.connect(self._forget_missing)

    def of(self, message: Message) -> tuple[Thumbnail, ...]:
        if (workspace := self._mirror.workspace) is None:
            return ()
        words, found = self._named_in(message), []
        for path in list(words)[:MOST_IN_MESSAGE]:
            if (key := (message.id, path)) not in self._images:
                self._mirror.spawn(self._load(workspace.id, message, path))
            image = self._images[key] = self._images.pop(key, None)  # the last used are the last forgotten
            if image is not None:
                found.append(Thumbnail(path, image, words[path] if _PASTED.search(path) else ""))
        while len(self._images) > MOST_KEPT:
            del self._images[next(iter(self._images))]
        return tuple(found)

    def _named_in(self, message: Message) -> dict[str, str]:
        """Return the paths, each with the words that name it. A reply counts once it is whole, and a shell's never."""
        text, author = message.text[:20_000], self._mirror.members.get(message.member_id or MemberId(0))
        if message.author_kind == "user":
            return {match[2] or match[3]: match[0] for match in _IMAGE_PATH.finditer(text)}
        if message.author_kind == "member" and author and author.is_agent and not message.streaming:
            return {match[1] or match[2]: "" for match in _NAMED_BY_AGENT.finditer(text)}
        return {}

    def _forget_missing(self) -> None:
        """Try those again that may have failed only because the link was down."""
        self._images = {key: image for key, image in self._images.items() if image is not None}

    async def _load(self, workspace_id: WorkspaceId, message: Message, path: str) -> None:
        with suppress(RefusedError):
            content = await self._mirror.call(
                ReadFile(workspace_id=workspace_id, member_id=message.member_id, path=path)
            )
            image = await in_thread(decode_image, content.image, THUMBNAIL * 2)  # sharp on a dense display
            if not image.isNull():
                self._images[message.id, path] = image
                self.loaded.emit()


def write_thumbnails(canvas: Canvas, item: Item, host: Host) -> None:
    if not item.thumbnails:
        return
    x, bottom = canvas.left, canvas.y
    for path, image, _ in item.thumbnails:
        size = image.size().scaled(THUMBNAIL.boundedTo(image.size()), Qt.AspectRatioMode.KeepAspectRatio)
        if x > canvas.left and x + size.width() > canvas.right:
            x, canvas.y = canvas.left, bottom
        area = QRectF(x, canvas.y + 4, size.width(), size.height())
        canvas.draw(area, partial(_paint, image, area))
        canvas.box(area, "", "border", radius=6)
        label = translate("Transcript", "Show the image {name}").format(name=re.split(r"[/\\]", path)[-1])
        canvas.control(Control(label, partial(host.open_file, FileReference(path), item.message), look="area"), area)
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
