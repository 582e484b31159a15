import pytest

from webclassify.errors import UserError
from webclassify.files import read_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, encoding) for text in ("体育", "label,text\n健康,a") for encoding in ("utf-8", "gbk", "utf-16")),
        ("👨‍🔬 ✅ 新的研究成果", "utf-8"),
        ("a\n" * 200_000 + "很久以后才有中文", "utf-8"),
    ],
    ids=lambda value: value[-10:],
)
def test_a_few_chinese_characters_are_enough_to_tell_the_encoding(tmp_path, text, encoding):
    (tmp_path / "short.txt").write_bytes(text.encode(encoding))

    assert read_text(tmp_path / "short.txt") == text


def test_file_in_no_known_encoding_is_refused_rather_than_misread(tmp_path):
    (tmp_path / "western.txt").write_bytes("It’s a “test”, café ok".encode("cp1252"))

    with pytest.raises(UserError, match="Save it as UTF-8"):
        read_text(tmp_path / "western.txt")
