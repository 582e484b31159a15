"""A small data-heavy site: a home page, lists of books, and a page for each book and each piece of news."""

from tests.support.site import STORIES

BOOKS_ON_A_LIST = 5


def framed(title, main):
    menu = '<a href="/">首页</a><a href="/books/">图书</a><a href="/news/">动态</a>'
    return (
        f'<html><head><meta charset="utf-8"><title>{title}</title><link href="/shop.css"></head><body>'
        f'<div id="top"><div class="menu">{menu}</div></div><div id="main">{main}</div>'
        '<div id="foot"><p class="legal">山海书店 版权所有</p></div></body></html>'
    )


def book_title(number):
    return f"{'山河星月风雨花草'[number % 8]}{'记志录传谱'[number % 5]}卷{number}"


def book(number):
    facts = {
        "作者": f"{'赵钱孙李周'[number % 5]}{'明华文安平静远'[number % 7]}",
        "定价": 20 + number,
        "书号": 9000 + 7 * number,
    }
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())
    title = book_title(number)
    return framed(title, f'<div class="book"><h1 class="name">{title}</h1><table class="facts">{rows}</table></div>')


def shelf(numbers, following=None):
    rows = "".join(
        f'<li class="item"><a href="/books/b/{n}.html">{book_title(n)}</a><span class="price">{20 + n}元</span></li>'
        for n in numbers
    )
    pager = f'<div class="pager"><a href="{following}">下一页</a></div>' if following else ""
    return framed("图书", f'<ul class="shelf">{rows}</ul>{pager}')


def news(story):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in story.paragraphs)
    parts = f'<h2 class="headline">{story.title}</h2><time>{story.date}</time><div class="story">{body}</div>'
    return framed(story.title, f"<article>{parts}</article>")


def bookshop(books=15, stories=4):
    """Each path's HTML."""
    pages = {"/": framed("山海书店", '<div class="welcome">欢迎光临山海书店，请从上方的菜单进入。</div>')}
    starts = range(0, books, BOOKS_ON_A_LIST)
    paths = ["/books/", *(f"/books/list_{start}.html" for start in starts[1:])]
    for start, path, following in zip(starts, paths, [*paths[1:], None], strict=True):
        pages[path] = shelf(range(start, min(start + BOOKS_ON_A_LIST, books)), following)
    pages |= {f"/books/b/{number}.html": book(number) for number in range(books)}
    told = {f"/news/{number}.html": story for number, story in enumerate(STORIES[:stories])}
    links = "".join(f'<dd><a href="{path}">{story.title}</a></dd>' for path, story in told.items())
    return pages | {"/news/": framed("动态", f"<dl>{links}</dl>")} | {path: news(story) for path, story in told.items()}


def save(pages, folder, encoding="utf-8"):
    for path, html in pages.items():
        file = folder / (path + "index.html" * path.endswith("/"))[1:]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(html.encode(encoding))
    return folder
