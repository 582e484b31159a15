"""Bytes to text."""

from resiliparse.parse.encoding import bytes_to_str, detect_encoding


def decode(body: bytes, content_type: str = "") -> tuple[str, str]:
    """Return the text and the name of its encoding. The bytes decide, because charset labels lie."""
    encoding = detect_encoding(body, max_len=0) or "utf-8"
    if encoding == "gbk":
        encoding = "gb18030"  # its superset, which browsers read in its place
    return bytes_to_str(body, encoding, errors="replace", fallback_encodings=()), encoding
