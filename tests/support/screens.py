"""What a screen says."""

from parsel import Selector


def text_of(reply, selector="main"):
    return " ".join(" ".join(Selector(reply.text).css(f"{selector} ::text").getall()).split())
