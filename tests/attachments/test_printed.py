"""Printed pages: PDF, OFD and scans."""

import io
import sys
import unicodedata

import pytest
from PIL import Image

from tests.support.attachments import OFD, WORD, pdf, printed, relations, zipped
from tests.support.scans import saved, scan
from webclassify.attachments import limits, ocr
from webclassify.attachments.characters import as_meant
from webclassify.attachments.docx import read_docx
from webclassify.attachments.limits import UnreadError
from webclassify.attachments.ofd import read_ofd
from webclassify.attachments.pdf import read_pdf
from webclassify.attachments.pictures import read_picture

SENTENCE = "凡在本县种植茶叶满三年的农户均可以申请补", "贴，每亩三百元。"
NOTICE = ["因检修线路，明日上午停电。", "请各村提前做好准备。", "枫桥县供电所"]
SLANT = "0.8 0.6 -0.6 0.8"
PICTURE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "


def read(reader, data):
    """The lines, and why the rest is unread."""
    pieces, unread = [], None
    try:
        for piece in reader(io.BytesIO(data)):
            pieces.append(piece)
    except UnreadError as error:
        unread = str(error)
    return unicodedata.normalize("NFKC", "\n".join(pieces)).replace(",", "，").replace(
        ocr.BEGINS, "OCR"
    ).split(), unread


@pytest.mark.parametrize(
    ("extra", "kept"),
    [
        (lambda n: printed(f"— {n} —", 280, 120), []),
        (lambda n: printed(f"第 {n} 页 共 2 页", 280, 780), []),
        (lambda n: printed(str(n), 280, 30), []),
        (lambda n: printed("茶园补贴指南", 30, 770) + printed("枫桥县编印", 30, 30), ["茶园补贴指南", "枫桥县编印"]),
        (lambda n: f"q 0.8 g {printed('内部资料', 100, 400, 20, SLANT)} Q", ["内部资料"]),
        (lambda n: "".join(printed("内部资料", 100, y, 20, SLANT) for y in (300, 400, 500)), ["内部资料"]),
        (lambda n: f"q 0.8 g {printed('样本', 100, 400, 60)} Q", ["样本"]),
    ],
)
def test_sentence_goes_on_overleaf_past_page_numbers_running_heads_and_watermarks(extra, kept):
    data = pdf(printed(SENTENCE[0], 30, 150) + extra(1), extra(2) + printed(SENTENCE[1], 30, 700))

    assert read(read_pdf, data) == (["".join(SENTENCE), *kept], None)


def test_a_last_cell_a_slanted_heading_and_grey_print_stay_in_their_places():
    page = printed("项目", 30, 700, 10, SLANT) + f"q 0.7 g {printed('备注', 30, 600)} Q " + printed("12", 30, 500)

    assert read(read_pdf, pdf(page)) == (["项目", "备注", "12"], None)


def test_radicals_become_the_characters_that_they_look_like():
    assert as_meant("⼈⺠⻓⼾，①㎡") == "人民长户，①㎡"


def ofd_of(page, parts):
    common = '<o:TemplatePage ID="1" BaseLoc="Tpl/T.xml"/><o:DocumentRes>Res.xml</o:DocumentRes>'
    texts = {
        "OFD.xml": "<o:DocRoot>Doc/D.xml</o:DocRoot>",
        "Doc/D.xml": f'<o:CommonData>{common}</o:CommonData><o:Pages><o:Page BaseLoc="P.xml"/></o:Pages>',
        "Doc/P.xml": page,
    }
    opening = f'<o:Part {OFD.replace(":ofd", ":o")} BaseLoc="Res">'
    return zipped(
        {name: f"{opening}{part}</o:Part>" if type(part) is str else part for name, part in (texts | parts).items()}
    )


def test_ofd_form_has_the_title_and_labels_of_its_template_and_composite_objects():
    def text(words, x, y):
        return f'<o:TextObject Boundary="{x} {y} 30 6"><o:TextCode X="0" Y="5">{words}</o:TextCode></o:TextObject>'

    page = f'<o:Template TemplateID="1"/>{text("林小满", 50, 80)}{text("三百元", 50, 100)}'
    page += '<o:CompositeObject ResourceID="2" Boundary="20 100 30 6"/>'
    parts = {
        "Doc/Tpl/T.xml": text("补贴申请表", 80, 50) + text("姓名", 20, 80),
        "Doc/Res.xml": f'<o:CompositeGraphicUnit ID="2">{text("金额", 0, 0)}</o:CompositeGraphicUnit>',
    }

    assert read(read_ofd, ofd_of(page, parts)) == (["补贴申请表", "姓名林小满", "金额三百元"], None)


@pytest.fixture(scope="module")
def picture():
    return scan(NOTICE, size=(620, 620), seed=3)


def in_docx(picture):
    body = f'<w:document {WORD}><w:p><w:drawing><w:blip w:embed="image"/></w:drawing></w:p></w:document>'
    links = {"word/_rels/document.xml.rels": relations(image="1.jpg")}
    return zipped({"word/document.xml": body, "word/1.jpg": saved(picture)} | links)


def in_ofd(picture):
    resources = '<o:MultiMedia ID="3"><o:MediaFile>1.jpg</o:MediaFile></o:MultiMedia>'
    page = '<o:ImageObject ResourceID="3" Boundary="0 0 210 297"/>'
    return ofd_of(page, {"Doc/Res.xml": resources, "Doc/Res/1.jpg": saved(picture)})


SCANS = {
    "pdf": (read_pdf, lambda picture: saved(picture, "PDF", resolution=150)),
    "docx": (read_docx, in_docx),
    "ofd": (read_ofd, in_ofd),
    "on its side": (read_picture, lambda picture: saved(picture.transpose(Image.ROTATE_90))),
}


@pytest.mark.parametrize("kind", SCANS)
def test_scan_is_read_under_its_seal_and_marked_or_says_what_it_needs(kind, picture, monkeypatch):
    reader, data = SCANS[kind][0], SCANS[kind][1](picture)

    assert read(reader, data) == (["OCR", *NOTICE], None)
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    assert read(reader, data) == ([], limits.scan(limits.NEEDS_OCR))


def test_pages_of_text_are_read_when_no_time_is_left_for_scans(monkeypatch):
    monkeypatch.setattr(ocr, "_deadline", 0)
    data = pdf(PICTURE + printed("由扫描仪创建", 400, 20), ["名单"])

    assert read(read_pdf, data) == (["由扫描仪创建", "名单"], limits.scan(limits.OCR_OUT_OF_TIME, 1, 2))
