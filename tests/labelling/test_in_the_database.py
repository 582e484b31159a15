import csv
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from tests.support.corpora import WORDS, made_up_texts, run, verdict, write_jsonl
from tests.support.site import stories
from tests.support.storing import store_page
from webclassify.actions.labelling.in_database import save_model
from webclassify.errors import UserError
from webclassify.labelling import Recipe, starter_model
from webclassify.labelling.corpus import read_corpus
from webclassify.labelling.training import train
from webclassify.page.urls import url_key
from webclassify.store.database import Database
from webclassify.store.named_models import open_model
from webclassify.store.runs import Run
from webclassify.store.tables.documents import documents


@pytest.fixture
def urls(database):
    """Twenty stored pages: ten about sport, then ten about food that are all labelled 财经."""
    texts = made_up_texts(10, ["体育", "美食"], seed=3)
    urls = [f"http://{'a' if number < 10 else 'b'}.test/{number}" for number in range(len(texts))]
    common = {"title": "=1+1", "summary": "", "keywords": "", "media": [], "fetched_at": datetime.now(UTC)}
    rows = [
        common | {"key": url_key(url), "url": url, "site": url[7:13], "text": text.body, "label": label}
        for url, text, label in zip(urls, texts, ["体育"] * 10 + ["财经"] * 10, strict=True)
    ]
    with database.write() as connection:
        connection.execute(documents.insert(), rows)
    return urls


def shown_label(database, url):
    with database.read() as connection:
        return connection.scalar(sa.text("SELECT label FROM pages WHERE url = :url"), {"url": url})


def sheet_rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_each_different_model_is_the_next_version_of_its_name(database, db_url):
    first, second = train(made_up_texts(2)), train(made_up_texts(2), Recipe(k=1))

    assert [save_model(database, model, "新闻").name for model in (first, first, second)] == [
        "新闻@1",
        "新闻@1",
        "新闻@2",
    ]
    assert open_model("新闻", db_url).fingerprint == second.fingerprint
    assert open_model("新闻@1", db_url).fingerprint == first.fingerprint

    run("models", "remove", "新闻@2", "--db", db_url)
    with pytest.raises(UserError, match="Models there: 新闻@1"):
        open_model("新闻@2", db_url)


def test_model_goes_from_a_file_through_the_database_to_a_file(sqlite_url, tmp_path):
    run("models", "add", "starter", "general", "--db", sqlite_url)
    run("models", "export", "general", tmp_path / "out.model", "--db", sqlite_url)

    [shown] = run("models", "show", tmp_path / "out.model")
    assert (shown["model"], shown["fingerprint"]) == ("general@1", starter_model().fingerprint)


@pytest.mark.parametrize(("reference", "message"), [("news", "no model file news"), ("news.model", "No such file")])
def test_missing_model_is_named_and_makes_no_database(new_sqlite_url, tmp_path, reference, message):
    with pytest.raises(UserError, match=message):
        open_model(reference, new_sqlite_url)
    assert not list(tmp_path.iterdir())


def test_crawl_records_its_model_and_keeps_a_correction_through_a_recrawl(crawls, site, tmp_path):
    run("train", write_jsonl(tmp_path / "a.jsonl", made_up_texts(2)), "--name", "news", "--db", crawls.db)
    site.publish(stories("体育")[:2])
    crawls.run(seeds=site.url(), model="news", crawl="first")
    before = crawls.rows()[0]

    run("correct", before.url, "--label", "时政", "--new-label", "--db", crawls.db)
    crawls.run(seeds=site.url(), model="news", crawl="second")

    after = crawls.rows()[0]
    assert (after.label, after.model_name, after.crawl) == ("时政", "news@1", "second")
    assert [(row["model"], row["pages"]) for row in run("models", "list", "--db", crawls.db)] == [("news@1", 2)]
    assert (
        run("corpus", "add", tmp_path / "corpus", "--crawl", "second", "--label", "a", "--db", crawls.db)[0]["added"]
        == 2
    )


def test_cleared_correction_gives_the_models_label_back(database, db_url, urls):
    run("correct", urls[0], "--label", "财经", "--db", db_url)

    assert run("correct", urls[0], "--clear", "--db", db_url) == [
        {"url": urls[0], "label": "体育", "pages_with_label": 10}
    ]


def test_mistyped_label_is_refused_with_the_nearest(database, db_url, urls):
    with pytest.raises(UserError, match=r"Did you mean '体育'\?.*--new-label"):
        run("correct", urls[10], "--label", "体肓", "--db", db_url)
    assert shown_label(database, urls[10]) == "财经"


@pytest.mark.parametrize("kept_in", ["database", "file"])
def test_label_that_only_the_pages_model_has_is_no_new_label(sqlite_url, tmp_path, kept_in):
    with Database.open(sqlite_url) as database:
        model = save_model(database, train(made_up_texts(2, ["体育", "美食"])), "news")
    (tmp_path / "my.model").write_bytes(model.to_bytes())
    name, arguments = (model.name, {}) if kept_in == "database" else ("my", {"model": str(tmp_path / "my.model")})
    with Database.open(sqlite_url) as database:
        crawl = Run.join(database, "tea", "topic", arguments, None)
        store_page(database, "http://a.test/1", label="体育", model_name=name, run_id=crawl.id)

    assert run("correct", "http://a.test/1", "--label", "美食", "--db", sqlite_url)[0]["label"] == "美食"


def test_one_unknown_url_corrects_nothing(database, db_url, urls):
    with pytest.raises(UserError, match="No stored page has the URL"):
        run("correct", urls[0], "http://a.test/none", "--label", "财经", "--db", db_url)
    assert shown_label(database, urls[0]) == "体育"


def test_corrections_feed_training_and_replace_the_corpus_own_copies(db_url, urls, tmp_path):
    run("corpus", "add", tmp_path / "corpus", "--db", db_url)
    run("correct", *urls[10:], "--label", "美食", "--new-label", "--db", db_url)

    [summary] = run("train", tmp_path / "corpus", "--name", "news", "--new-labels", "--db", db_url)

    assert (summary["corrections"], summary["labels"]) == (10, {"体育": 10, "美食": 10})
    assert verdict(open_model("news", db_url), WORDS["美食"]).label == "美食"


def test_model_learns_only_corrections_within_its_labels_and_counts_the_others(db_url, urls, tmp_path):
    corpus = write_jsonl(tmp_path / "corpus.jsonl", made_up_texts(4, ["体育", "财经"]))
    run("correct", urls[0], "--label", "财经", "--db", db_url)
    run("correct", *urls[10:12], "--label", "美食", "--new-label", "--db", db_url)

    [summary] = run("train", corpus, "--name", "news", "--db", db_url)

    assert (summary["labels"], summary["corrections"]) == ({"体育": 4, "财经": 5}, 1)
    assert (summary["corrections_left"], summary["labels_left"]) == (2, {"美食": 2})


def test_pages_of_one_site_are_added_under_the_label_given(db_url, urls, tmp_path):
    run("corpus", "add", tmp_path / "corpus", "--site", "b.test", "--label", "美食", "--db", db_url)

    expected = {("美食", text.body) for text in made_up_texts(10, ["体育", "美食"], seed=3)[10:]}
    assert {(text.label, text.body) for text in read_corpus(tmp_path / "corpus")} == expected


def test_sample_is_distinct_repeatable_and_free_of_formulas(db_url, urls, tmp_path):
    for name in ("a.csv", "b.csv"):
        run("audit", "draw", tmp_path / name, "--size", 6, "--seed", 1, "--labelled", "体育", "--db", db_url)

    rows = sheet_rows(tmp_path / "a.csv")
    assert rows == sheet_rows(tmp_path / "b.csv")
    assert len({row["url"] for row in rows} & set(urls[:10])) == 6
    assert rows[0]["title"] == "'=1+1"
    with pytest.raises(UserError, match="may hold marks"):
        run("audit", "draw", tmp_path / "a.csv", "--db", db_url)


def test_marks_give_the_precision_and_can_correct_labels(database, db_url, urls, tmp_path):
    marks = [("Y", "", 0), ("对", "", 1), ("1", "", 2), ("", "", 3), ("n", "", 10), ("", "美食", 11)]
    lines = [f"{right},{correct},{'体育' if row < 10 else '财经'},{urls[row]}" for right, correct, row in marks]
    (tmp_path / "a.csv").write_text("\n".join(["right,correct_label,label,url", *lines]), encoding="utf-8")

    with pytest.raises(UserError, match="no label '美食'"):
        run("audit", "score", tmp_path / "a.csv", "--correct", "--db", db_url)
    estimates = run("audit", "score", tmp_path / "a.csv", "--correct", "--new-label", "--db", db_url)

    assert [(row["label"], row["marked"], row["precision"]) for row in estimates] == [
        ("(all)", 5, 0.6),
        ("体育", 3, 1),
        ("财经", 2, 0),
    ]
    assert shown_label(database, urls[11]) == "美食"


@pytest.mark.parametrize(("mark", "message"), [("maybe", "is marked 'maybe'"), ("", "has no marks")])
def test_sheet_without_clear_marks_is_refused(tmp_path, mark, message):
    (tmp_path / "a.csv").write_text(f"right,url\n{mark},http://a.test/")

    with pytest.raises(UserError, match=message):
        run("audit", "score", tmp_path / "a.csv")
