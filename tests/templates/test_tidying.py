from random import Random

import pytest

from webclassify.templates import apply, from_data, induce, rename

PAGES = range(12)


def words(seed, size):
    rng = Random(seed)
    return "".join(chr(rng.randrange(0x4E00, 0x6000)) for _ in range(size))


def headline(n):
    return "晚报：" * (n % 2) + words(f"headline {n}", 16)


def paragraphs(n):
    return [f"{words(f'{n} {row}', 40)}，{words(f'{row} {n}', 30)}。" for row in range(2 + n % 3)]


def article(n, more=""):
    """In nameless tables, with a trail that is written in two ways, and a side bar that changes now and then."""
    trail = f"当前位置：<a href=/>首页</a><a href=/c{n % 3}/>{words(n % 3, 4)}</a>"
    top = "".join(f"<a href=/top/{row}.html>{words(f'top {row}', 14)}</a>" for row in range(n // 5, n // 5 + 7))
    return (
        f"<title>{headline(n)}-示例新闻网</title><table><tr><td>{f'<span class=cms>{trail}</span>' if n % 4 else trail}"
        f"</table><table><tr><td>{headline(n)}<tr><td><span>来源：{words(n, 4)}</span>"
        f"<span>发稿时间：2024-03-{10 + n} 08:30</span><tr><td><p>{'<p>'.join(paragraphs(n))}</table>"
        f"<div class=cms>{top}</div><p>下一篇：<a href=/{n + 1}.html>{headline(n + 1)}</a></p>{more}"
    )


@pytest.fixture(scope="module")
def news():
    return induce(map(article, PAGES))


@pytest.mark.parametrize("n", [12, 13])
def test_an_article_gives_title_date_and_text_first_then_each_other_thing_once(news, n):
    assert list(apply(news, article(n)).items()) == [
        ("title", [headline(n)]),
        ("date", [f"2024-03-{10 + n} 08:30"]),
        ("text", ["\n".join(paragraphs(n))]),
        ("当前位置", ["首页", words(n % 3, 4)]),
        ("来源", [words(n, 4)]),
    ]


@pytest.mark.parametrize("count", [3, 7, 11, 18])
def test_the_text_does_not_swallow_the_headline_and_the_date_however_many_pages_there_are(count):
    record = apply(induce(map(article, range(count))), article(2))

    assert list(record.values())[:3] == [[headline(2)], ["2024-03-12 08:30"], ["\n".join(paragraphs(2))]]


def test_an_article_s_attachments_are_no_boilerplate():
    pages = [article(n, f"<ul id=files><li><a href=/{n}.pdf>{words(f'file {n}', 12)}</a></ul>") for n in PAGES]

    assert ["/3.pdf"] in apply(induce(pages), pages[3]).values()


def listing(n):
    def row(number):
        name = ("讲座：" if number == 2 and n < 2 else "") + words(f"{n} {number}", 12)
        inner = f"<a href=/{n}/{number}.html>{name}</a>" if (n + number) % 5 else f"<i><u>{name}</u></i>"
        return f"<li><span class=name>{inner}</span><span class=day>2024-03-1{number}</span>"

    side = "".join(f"<li><a href=/{n % 2}/{item}/>{words(f'{n % 2} side {item}', 4)}</a>" for item in range(4))
    return (
        f"<title>栏目{n % 6}</title><ul class=left>{side}</ul><div><h2 class=own>栏目{n % 6}</h2>"
        f"<ul class=rows>{''.join(map(row, range(4 + n % 3)))}</ul></div>"
        f"<div><span>总共 <em>{40 + n}</em> 记录</span><span>页码 <em>{n}</em></span><a href=/{n}/2>下一页</a></div>"
    )


def test_a_list_keeps_its_heading_and_its_rows_in_step_without_side_menu_and_pager():
    record = apply(induce(map(listing, PAGES)), listing(1))

    assert list(record) == ["title", "date", "name", "name_link"]
    assert record["title"] == ["栏目1"]
    assert record["name"] == ["讲座：" * (number == 2) + words(f"1 {number}", 12) for number in range(5)]


def test_an_author_s_own_markup_is_one_text_beside_the_labelled_facts():
    def profile(n):
        rng = Random(n)
        tags = ["span", "em", "strong", "font", "u"]
        runs = [f"<{rng.choice(tags)} class=w{words(rng.random(), 1)}>{words(rng.random(), 5)}" for _ in range(4)]
        life = "".join(f"{run}</{run[1:].split()[0]}>" for run in runs)
        return f"<h2>{words(n, 3)}</h2><p>办公室：{100 + n}</p><div class=life>{life}</div>"

    assert induce(map(profile, PAGES)).field_names == ("title", "text", "办公室")


def test_lines_of_one_name_fill_one_field_and_a_nameless_one_fills_none():
    template = from_data(
        {"pattern": ["html", "  body", "    h1? | {title!}", "    h2? | {title!}", "    p | {}：{by}"]}
    )

    assert apply(template, "<h2>通知</h2><p>作者：王芳") == {"title": ["通知"], "by": ["王芳"]}


def test_a_renamed_template_gives_the_new_names_and_not_the_hidden_fields(news):
    record = apply(rename(news, {"来源": "出处", "text": "", "当前位置": "", "date": ""}), article(13))

    assert record == {"title": [headline(13)], "出处": [words(13, 4)]}
