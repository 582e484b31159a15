import json

import pytest

from tests.support.storing import store_page
from webclassify.actions.results.export import export
from webclassify.store.database import Database
from webclassify.store.provenance import save_settings
from webclassify.store.runs import Run


@pytest.fixture
def cited(sqlite_url, tmp_path):
    def cite(arguments, settings=None):
        with Database.open(sqlite_url) as database:
            run = Run.join(database, "c", "topic", arguments, None)
            with database.write() as connection:
                save_settings(connection, run.id, settings or {})
            store_page(database, "http://a.example/1", run_id=run.id)
            manifest = export(database, tmp_path / "t.csv", manifest=True).manifest
        return json.loads(manifest.read_bytes())["crawls"][0]

    return cite


def test_manifest_shows_only_arguments_and_settings_that_are_known_to_be_harmless(cited):
    crawl = cited(
        {"topic": "体育", "describe": "内部文稿", "ticket": "s3cret", "model": "/home/someone/mine.model"},
        {"DEPTH_LIMIT": "3", "MY_PIN": "s3cret", "WEBCLASSIFY_WEIGHTS": r"C:\Users\someone\w.toml"},
    )

    assert crawl["arguments"] == {"topic": "体育", "describe": "***", "ticket": "***", "model": "mine.model"}
    assert crawl["runs"][0]["settings"] == {"DEPTH_LIMIT": "3", "WEBCLASSIFY_WEIGHTS": "w.toml"}


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("list?catId=12&pageNo=2&ticket=s3cret", "list?catId=12&pageNo=2&ticket=***"),
        ("list;jsessionid=s3cret?sid=s3=cret", "list;jsessionid=***?sid=***"),
        ("list?s3cret#k=s3cret", "list?***#k=***"),
    ],
)
def test_seed_keeps_only_the_parameters_that_name_a_place_in_a_site(cited, given, shown):
    assert cited({"seeds": f"http://a.example/{given}"})["seeds"] == [f"http://a.example/{shown}"]
