"""Small real files of each kind that is read."""

import io
import zipfile

import openpyxl

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
OFD = 'xmlns:ofd="http://www.ofdspec.org/2016"'
PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
RAR = b"Rar!" + bytes(20)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(*lines, markup="", **parts):
    """``parts`` are the contents of others, such as ``numbering``."""
    body = "".join(map(paragraph, lines)) + markup
    others = {f"word/{name}.xml": f"<w:{name} {WORD}>{content}</w:{name}>" for name, content in parts.items()}
    return zipped({"word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>"} | others)


def relations(**targets):
    """Each name is the relation's id and its type."""
    rows = (f'<Relationship Id="{name}" Type="http://a.example/{name}" Target="{to}"/>' for name, to in targets.items())
    return f"<Relationships>{''.join(rows)}</Relationships>"


def xlsx(*rows):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


def ofd(*pages):
    """Each page is a list of (height, text). The parts are named in the reverse of their order."""
    names = [f"Pages/Page_{len(pages) - number}/Content.xml" for number in range(len(pages))]
    entries = "".join(f'<ofd:Page BaseLoc="{name}"/>' for name in names)
    piece = '<ofd:TextObject Boundary="20 {} 99 6"><ofd:TextCode X="0" Y="5">{}</ofd:TextCode></ofd:TextObject>'
    return zipped(
        {
            "OFD.xml": f"<ofd:OFD {OFD}><ofd:DocBody><ofd:DocRoot>/Doc_0/D.xml</ofd:DocRoot></ofd:DocBody></ofd:OFD>",
            "Doc_0/D.xml": f"<ofd:Document {OFD}><ofd:Pages>{entries}</ofd:Pages></ofd:Document>",
        }
        | {
            f"Doc_0/{name}": f"<ofd:Page {OFD}>{''.join(piece.format(*placed) for placed in page)}</ofd:Page>"
            for name, page in sorted(zip(names, pages, strict=True))
        }
    )


def printed(text, x, y, size=10, matrix="1 0 0 1"):
    """Drawing commands for ``pdf``."""
    return f"BT /Song {size} Tf {matrix} {x} {y} Tm <{text.encode('utf-16-be').hex()}> Tj ET "


def pdf(*pages, trailer=""):
    """Each page is a list of lines, None for a picture, or raw drawing commands."""
    font = (
        "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
    )
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>", font]
    for page in pages:
        if isinstance(page, list):
            placed = (f"<{line.encode('utf-16-be').hex()}> Tj 0 -20 Td" for line in page)
            page = f"BT /Song 10 Tf 30 700 Td {' '.join(placed)} ET"
        drawing = page or "500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {len(objects) + 2} 0 R"
            "/Resources<</Font<</Song 3 0 R>>>>>>",
            f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.5\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()  # readers rebuild the missing index
