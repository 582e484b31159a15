import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.bookshop import book, framed, news, shelf
from tests.support.site import STORIES
from webclassify.learn.structure import clustering
from webclassify.learn.structure.clustering import cluster
from webclassify.learn.structure.outline import MAX_PATHS, outline_of


def clusters_of(pages, *arguments, **options):
    return cluster([outline_of(page) for page in pages], *arguments, **options)


def words(rng, length):
    return "".join(chr(rng.randrange(0x4E00, 0x6000)) for _ in range(length))


def links(rng, count):
    rows = (f"<li><a href=x>{words(rng, 18)}</a><span>{rng.randrange(10**5)}</span></li>" for _ in range(count))
    return f'<ul class="links">{"".join(rows)}</ul>'


def report(rng, body="<p>{}</p>"):
    heading = f'<h1>{words(rng, 15)}</h1><div class="by">{words(rng, 12)}</div><div class="on">{words(rng, 10)}</div>'
    return f'{heading}<div class="text">{body.format(words(rng, 400))}</div>'


def made_by(template, rng):
    """A page of the template with this number: its own class names, with repeats and an optional part."""
    fields = "".join(f'<div class="{chr(97 + template)}-{name}">{words(rng, 8)}</div>' for name in "uvwx")
    rows = "".join(f"<li>{words(rng, 5)}</li>" for _ in range(rng.randint(1, 6)))
    return f'{fields}<ul class="{chr(97 + template)}">{rows}</ul>' + rng.choice(["", f"<aside>{words(rng, 4)}</aside>"])


def partition(labels):
    return {frozenset(page for page, other in enumerate(labels) if other == label) for label in labels}


def test_kinds_of_page_within_one_frame_are_told_apart_and_numbered_by_size():
    pages = [shelf(range(1)), shelf(range(1, 30), "/next"), *map(book, range(4)), *map(news, STORIES[:3])]

    assert clusters_of(pages) == [3, 3, 1, 1, 1, 1, 2, 2, 2]


def test_pages_of_one_template_stay_together_with_nothing_else_to_compare():
    assert set(clusters_of(map(book, range(40)))) == {1}


def test_numbers_in_names_and_a_blog_s_subjects_do_not_count():
    first, second = (
        outline_of(f'<body class="single postid-{number} category-{subject}"><h2 id="{subject}">一样</h2>')
        for number, subject in ((7, "tea"), (1234567, "rice"))
    )

    assert (first.paths.tolist(), first.names.tolist()) == (second.paths.tolist(), second.names.tolist())


def test_list_leaves_the_articles_whose_side_bar_and_related_links_are_all_its_markup():
    rng = random.Random(1)
    mains = [report(rng) + links(rng, 5) for _ in range(8)] + [links(rng, 20) for _ in range(3)]

    assert clusters_of(framed("", f"{main}<aside>{links(rng, 9)}</aside>") for main in mains) == [1] * 8 + [2] * 3


def test_article_that_is_mostly_links_stays_with_its_template():
    rng = random.Random(2)

    assert set(clusters_of(framed("", report(rng) + links(rng, count)) for count in (1, 2, 3, 90))) == {1}


@pytest.mark.parametrize(
    ("wrappers", "each", "families"),
    [(["list tag", "list archive"], 15, 2), (["list tag", "list archive"], 5, 1), (["list", "list wide"], 15, 1)],
)
def test_rival_wrappers_part_a_large_cluster_and_an_optional_one_does_not(wrappers, each, families):
    rng = random.Random(3)
    pages = [framed("", f'<div class="{name}">{links(rng, 4)}</div>') for name in wrappers for _ in range(each)]

    assert clusters_of(pages) == [1] * each + [families] * each


def test_editors_markup_inside_the_body_does_not_part_articles():
    rng = random.Random(4)
    bodies = ['<div class="TRS_Editor"><p>{}</p></div>', '<p class="MsoNormal"><span>{}</span></p>', "<font>{}</font>"]

    assert set(clusters_of(framed("", report(rng, body)) for body in bodies * 15)) == {1}


def in_bare_tables(rng, menu):
    cells = "".join(f"<td><a href=x>{item}</a>" for item in menu)
    return f"<table><tr>{cells}</table><table><tr><td><h1>{words(rng, 9)}</h1><tr><td>{words(rng, 200)}</table>"


def test_templates_whose_markup_has_no_names_are_told_apart_by_their_wording():
    rng = random.Random(6)
    menus = [["首页", *(words(rng, 4) for _ in range(50))] for _ in range(3)]

    pages = [in_bare_tables(rng, menu) for menu, count in zip(menus, (9, 3, 1), strict=True) for _ in range(count)]

    assert clusters_of(pages) == [1] * 9 + [2] * 3 + [3]


@pytest.mark.parametrize(("hosts", "own", "families"), [("aa", 10, 1), ("ab", 10, 2), ("ab", 1, 1)])
def test_another_host_with_the_same_theme_joins_only_if_it_says_nearly_the_same(hosts, own, families):
    rng = random.Random(7)
    stock = [words(rng, 4) for _ in range(10)]
    menus = [stock + [words(rng, 4) for _ in range(own)] for _ in hosts]

    pages = [in_bare_tables(rng, menu) for menu in menus for _ in range(5)]

    assert clusters_of(pages, None, sorted(hosts * 5)) == [1] * 5 + [families] * 5


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(1, 8))
def test_both_ways_find_the_templates_whatever_the_tree(seed, count):
    rng = random.Random(seed)
    templates = [rng.randrange(count) for _ in range(clustering.FEW_GROUPS + 50)]
    outlines = [outline_of(made_by(template, rng)) for template in templates]
    parents = [None, *(rng.randrange(page) for page in range(1, len(templates)))]

    assert partition(cluster(outlines, parents)) == partition(templates)
    assert cluster(outlines) == cluster(outlines, parents) == cluster(outlines, merge_siblings=False)


def test_groups_past_the_limit_join_the_family_that_is_like_them_or_stand_alone(monkeypatch):
    monkeypatch.setattr(clustering, "MAX_GROUPS", 4)
    rng = random.Random(5)

    assert clusters_of(made_by(template, rng) for template in (0, 1, 0, 1, 1, 0, 2)) == [1, 2, 1, 2, 2, 1, 3]


@pytest.mark.parametrize(
    "page",
    [b"", b"\x00\xff\xfe", "<div>" * 5000, "".join(f"<p class={chr(0x4E00 + n)}>" for n in range(5000))],
    ids=len,
)
def test_empty_deep_and_endlessly_varied_pages_are_clustered(page):
    assert len(outline_of(page).paths) <= MAX_PATHS
    assert clusters_of([page]) == [1]
    assert clusters_of([page, book(1), page]) == [1, 2, 1]
