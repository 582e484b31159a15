"""Pictures of official pages, as a scanner gives them."""

import io
import math
import random
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from tests.support.servers import missing

FONT = Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc")
A4 = (1240, 1754)  # at 150 dpi
RED = (215, 35, 40)


def scan(lines, *, size=A4, points=16, letterhead="", font=FONT, seed=0):
    """Skewed by up to 2°, blurred and grainy, with a red seal over the last lines."""
    if not Path(font).exists():
        missing("A Chinese font", "apt-get install fonts-wqy-microhei")
    chance, page, em = random.Random(seed), Image.new("RGB", size, (250, 249, 245)), points * 150 // 72
    pen, y = ImageDraw.Draw(page), size[1] // 8
    if letterhead:
        pen.text((size[0] / 2, y), letterhead, RED, ImageFont.truetype(font, 84), anchor="mt")
        pen.line((150, y + 120, size[0] - 150, y + 120), RED, 4)
        y += 170
    for line in lines:
        pen.text((size[0] // 8, y), line, (25, 25, 25), ImageFont.truetype(font, em))
        y += int(1.75 * em)
    ink = Image.new("RGB", size, "white")
    ink.paste(_seal(font), (size[0] // 8 + chance.randrange(size[0] // 3), max(0, y - 230)))
    page = ImageChops.multiply(page, ink).rotate(chance.uniform(-2, 2), Image.BICUBIC, fillcolor=(250, 249, 245))
    grain = Image.frombytes("L", size, chance.randbytes(math.prod(size))).convert("RGB")
    return Image.blend(page.filter(ImageFilter.GaussianBlur(0.6)), grain, 0.06)


def saved(image, kind="JPEG", **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def _seal(font):
    seal, name = Image.new("RGB", (250, 250), "white"), "枫桥县人民政府办公室"
    for index, character in enumerate(name):
        ImageDraw.Draw(layer := Image.new("RGB", seal.size, "white")).text(
            (125, 16), character, RED, ImageFont.truetype(font, 38), anchor="mt"
        )
        seal = ImageChops.darker(seal, layer.rotate(117 - 26 * index, Image.BICUBIC, fillcolor="white"))
    pen = ImageDraw.Draw(seal)
    pen.ellipse((2, 2, 247, 247), outline=RED, width=7)
    corners = [(42 if n % 2 == 0 else 16, math.radians(36 * n)) for n in range(10)]
    pen.polygon([(125 + far * math.sin(angle), 125 - far * math.cos(angle)) for far, angle in corners], RED)
    return seal
