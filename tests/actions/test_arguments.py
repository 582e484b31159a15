import time

import openpyxl
import pytest

from webclassify.crawling.plan import plan_crawl
from webclassify.crawling.seeds import read_seeds
from webclassify.errors import UserError
from webclassify.find.arguments import TopicArguments

A, B = "https://a.example/news/", "http://www.b.example/list?ids=1,2"


def plan(**given):
    return plan_crawl("topic", TopicArguments, given)


@pytest.mark.parametrize("between", [",", ", ", "，", "\n", "\r\n", ";", " ", "。", ";,", ",，"])
def test_seeds_are_split_but_a_comma_inside_a_url_stays(between):
    assert read_seeds(between.join([B, A, B]) + between) == [B, A]


def test_long_run_of_commas_in_a_url_takes_linear_time():
    url, started = A + ",;" * 50_000 + "x", time.process_time()

    assert read_seeds(url) == [url]
    assert time.process_time() - started < 5


def test_separators_before_a_seed_without_a_scheme_are_no_part_of_the_one_before():
    assert read_seeds(f"{A};,b.example/") == [A, "http://b.example/"]


@pytest.mark.parametrize("typed", ["2024-3-25", "2024年3月25日", "25/03/2024", "03/25/2024", "20240325"])
def test_day_is_read_in_any_spelling_that_has_one_meaning(typed):
    assert plan(seeds=A, since=typed).arguments.since == "2024-03-25"


def test_seed_without_a_scheme_gets_one():
    assert read_seeds("www.b.example,a.example/x") == ["http://www.b.example/", "http://a.example/x"]


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("seeds.txt", f"# 种子 http://not.example/\n\n{A}\r\n{B}\n", "utf-8-sig"),
        ("SEEDS.TXT", f"我关注的新闻栏目\n体育：{A}\n财经 {B}\n", "gbk"),
        ("seeds.csv", f'栏目清单\n名称,网址\n体育,{A}\n,\n财经,"{B}"\n', "gbk"),
        ("seeds.csv", f"名称;网址\n体育;{A}\n财经;{B}\n", "utf-16"),
    ],
)
def test_seed_files_are_read_as_people_save_them(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))

    assert read_seeds(str(tmp_path / name)) == [A, B]


def test_seeds_are_read_from_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["栏目清单"], ["序号", "网址"], [1.5, A], [], [2, B]):
        book.active.append(row)
    book.save(tmp_path / "seeds.xlsx")

    assert read_seeds(str(tmp_path / "seeds.xlsx")) == [A, B]


def test_mistyped_url_in_a_file_is_not_skipped_in_silence(tmp_path):
    (tmp_path / "seeds.txt").write_text(f"{A}\nhtps://b.example/\n")

    with pytest.raises(UserError, match=r"seeds\.txt, row 2: .htps://b\.example/"):
        read_seeds(str(tmp_path / "seeds.txt"))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"seeds": "absent.csv"}, "absent.csv does not exist"),
        ({"seeds": "file:///etc/hostname"}, "not a web address"),
        ({"seeds": "http://[oops/"}, "not a web address"),
        ({"seeds": "http://a.example:port/"}, "not a web address"),
        ({"max_page": "5"}, "Did you mean max_pages"),
        ({"max_pages": "0"}, "max_pages must be a whole number"),
        ({"max_pages": "1,5"}, "max_pages must be a whole number"),
        ({"strategy": "random"}, "one of best-first, bfs, dfs"),
        ({"until": "01/02/2024"}, "until must be a date such as 2024-03-05"),
        ({"since": "spring"}, "since must be a date"),
        ({"since": "2024-05-01", "until": "2024-04-01"}, "later than until"),
        ({"keywords": " "}, "keywords must be given a value"),
        ({"describe": "absent.txt"}, "absent.txt does not exist"),
    ],
)
def test_malformed_argument_is_refused_by_name(given, message):
    with pytest.raises(UserError, match=message):
        plan(**{"seeds": A} | given)


def test_default_name_follows_what_is_sought_and_not_the_budget():
    name = plan(seeds=f"{A},{B}", topic="体育").name

    assert plan(seeds=f"{B},{A}", topic="体育", max_pages="5", strategy="best-first").name == name
    assert plan(seeds=f"{A},{B}", topic="财经").name != name


def test_named_crawl_remembers_what_its_files_held(tmp_path, sqlite_url):
    (tmp_path / "seeds.txt").write_text(A)
    (tmp_path / "sample.txt").write_text("新能源汽车补贴\n", encoding="utf-8")
    first = plan(crawl="c", db=sqlite_url, seeds=str(tmp_path / "seeds.txt"), describe=str(tmp_path / "sample.txt"))
    first.join().database.close()
    for file in tmp_path.glob("*.txt"):
        file.unlink()

    assert plan(crawl="c", db=sqlite_url).arguments == first.arguments
    with pytest.raises(UserError, match="started with another strategy"):
        plan(crawl="c", db=sqlite_url, strategy="dfs")
    with pytest.raises(UserError, match="no crawl named 'd'"):
        plan(crawl="d", db=sqlite_url)
