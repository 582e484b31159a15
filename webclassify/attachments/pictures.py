"""A picture, or each page of a TIFF, as a scan."""

from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from webclassify.attachments import limits, ocr
from webclassify.attachments.limits import UnreadError
from webclassify.attachments.printed import PrintedPage, read_pages


def read_picture(file: IO[bytes]) -> Iterator[str]:
    if not ocr.is_installed():
        raise UnreadError(limits.scan(limits.NEEDS_OCR))
    from PIL import Image

    try:
        image = Image.open(file)
    except Image.DecompressionBombError as error:
        raise UnreadError("limit: a picture of too many pixels") from error
    count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    limits.require_pages(count)
    return read_pages(PrintedPage(picture=partial(open_picture, file, frame)) for frame in range(count))


def open_picture(file: IO[bytes], frame: int = 0) -> Any:
    """As a viewer shows it: turned as the camera says, and on white."""
    from PIL import Image, ImageOps

    image: Any = Image.open(file)
    image.seek(frame)
    image.draft("RGB", (ocr.LONGEST_SIDE, ocr.LONGEST_SIDE))
    image = ImageOps.exif_transpose(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
