import json
import subprocess
import sys

import pytest

from tests.support.pages import TEXT, TITLE, article


def extract(*arguments):
    command = [sys.executable, "-m", "webclassify", "extract", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "page.html"
    path.write_bytes(article().encode("gbk"))
    return path


def test_each_file_gives_a_json_line(saved):
    row = json.loads(extract(saved).stdout)

    assert (row["file"], row["title"], row["text"], row["page_type"]) == (str(saved), TITLE, TEXT, "topic")
    assert row["published_at"] == "2024-03-05T09:30:00"


def test_explain_gives_each_blocks_verdict(saved):
    row = json.loads(extract(saved, "--explain").stdout)
    verdicts = {block["text"][:4]: block["verdict"] for block in row["blocks"]}

    assert verdicts[TEXT[:4]] == "kept: main text"
    assert verdicts["首页 政"] == "dropped: navigation"
    assert sum(row["evidence"].values()) > 0


def test_a_bad_file_is_named_and_does_not_cost_the_others(saved, tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.7")
    with (tmp_path / "huge.html").open("wb") as sparse:
        sparse.truncate(2**30)

    done = extract(tmp_path / "missing.html", tmp_path / "a.pdf", tmp_path / "huge.html", saved)

    assert done.returncode == 1
    assert json.loads(done.stdout)["title"] == TITLE
    assert "missing.html: No such file" in done.stderr
    assert "a.pdf: not HTML" in done.stderr
    assert "huge.html: larger than" in done.stderr


def test_a_bad_url_is_refused(saved):
    done = extract(saved, "--url", "example")

    assert (done.returncode, done.stdout) == (1, "")
    assert "not a web address" in done.stderr
