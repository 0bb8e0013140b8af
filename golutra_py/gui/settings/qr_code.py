"""A QR code."""

import segno
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap

_QUIET_ZONE = 4  # modules


def qr_code(text: str, side: int, pixel_ratio: float) -> QPixmap:
    """Return the code, at most `side` wide. It is dark on white in any theme, as cameras expect."""
    rows = [bytes(0 if dark else 255 for dark in row) for row in segno.make_qr(text).matrix_iter(border=_QUIET_ZONE)]
    count, pixels = len(rows), b"".join(rows)
    size = max(1, int(side * pixel_ratio) // count) * count  # whole pixels for each module
    image = QImage(pixels, count, count, count, QImage.Format.Format_Grayscale8)
    pixmap = QPixmap.fromImage(image.scaled(size, size, mode=Qt.TransformationMode.FastTransformation))
    pixmap.setDevicePixelRatio(pixel_ratio)
    return pixmap
