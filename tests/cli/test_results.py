import json

from typer.testing import CliRunner

from tests.support.site import STORIES
from webclassify.cli import build_app


def test_crawled_pages_are_searched_counted_and_exported_with_their_settings(crawls, site, tmp_path):
    def run(*words):
        done = CliRunner().invoke(build_app(), [*words, "--db", crawls.db], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return [json.loads(line) for line in done.stdout.splitlines()]

    site.publish(STORIES[:3])
    crawls.run(seeds=site.url(), settings={"DEPTH_LIMIT": 3, "MAIL_PASS": "hunter2"})

    [hit] = run("search", STORIES[1].title, "--limit", "1")
    assert (hit["title"], hit["url"][: len(site.origin)]) == (STORIES[1].title, site.origin)
    assert hit["snippet"]
    assert run("stats", "--site", "127.0.0.1")[0]["pages"] == 3

    run("export", str(tmp_path / "pages.xlsx"), "--manifest")
    manifest = (tmp_path / "pages.xlsx.manifest.json").read_text("utf-8")
    [crawl] = json.loads(manifest)["crawls"]
    assert (crawl["seeds"], crawl["runs"][0]["settings"]["DEPTH_LIMIT"]) == ([site.url()], "3")
    assert "hunter2" not in manifest
