import pytest

from tests.support.servers import free_port


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seeds": "htp:/oops"}, "'htp:/oops' is not a web address"),
        ({"topic": "烹饪"}, "no label '烹饪', and there is no such concept. The labels are: "),
        ({"model": "absent.model"}, "absent.model"),
        ({"spider": "topics"}, "Name one spider"),
        ({"options": ["--seeds", "x"]}, "written -a NAME=VALUE"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_database(site, crawls, new_sqlite_url, tmp_path, arguments, message):
    log = crawls.run(**{"seeds": site.url(), "db": new_sqlite_url} | arguments, status=1)

    assert message in log
    assert len(log.splitlines()) == 1
    assert (site.hits, [path.name for path in tmp_path.iterdir()]) == ([], ["result.db"])


def test_unreachable_database_is_named_without_its_password(site, crawls):
    log = crawls.run(seeds=site.url(), db=f"postgresql://me:s3cret@127.0.0.1:{free_port()}/pages", status=1)

    assert log.startswith("Error: Cannot use the database postgresql")
    assert "s3cret" not in log


def test_seeds_that_all_fail_are_an_error_with_the_causes(site, crawls):
    log = crawls.run(seeds=f"{site.url()},http://127.0.0.1:{free_port()}/", status=1)

    assert log.splitlines()[-1].startswith("Error: No seed could be read")
    assert "HTTP 404 (1)" in log
    assert "connection refused (1)" in log
