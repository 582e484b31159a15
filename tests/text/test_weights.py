from importlib import resources

import pytest

from webclassify.errors import UserError
from webclassify.text import Segmenter
from webclassify.text.weights import DEFAULT_FIELDS, Weights


@pytest.fixture
def load(tmp_path):
    def load(config):
        (tmp_path / "weights.toml").write_text(config, encoding="utf-8")
        return Weights.load(tmp_path / "weights.toml", Segmenter())

    return load


def count(weights, site=""):
    return weights.count(Segmenter(), {"title": "足球", "body": "足球，體育，体育"}, site)


def test_a_term_counts_by_the_field_it_stands_in():
    assert count(Weights()) == {"足球": 4, "体育": 2}


def test_most_specific_site_wins_and_covers_its_subdomains(load):
    weights = load('[fields]\ntitle = 5\n[sites."a.cn"]\ntitle = 0\n[sites."news.a.cn"]\ntitle = 1')

    sites = ["b.cn", "ba.cn", "www.a.cn", "m.news.a.cn:8080"]
    assert [count(weights, site)["足球"] for site in sites] == [6, 6, 1, 2]


def test_single_terms_are_raised_or_silenced(load):
    assert count(load('[terms]\n"體育" = 3\n"足球" = 0')) == {"体育": 6}


def test_the_example_file_states_the_defaults(load):
    assert (
        load(resources.files("webclassify.text").joinpath("weights.toml").read_text("utf-8")).fields == DEFAULT_FIELDS
    )


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("[fields]\ntitel = 2", "no field 'titel'"),
        ("[field]\ntitle = 2", "no section 'field'"),
        ("fields = 2", "must be a section"),
        ("[fields]\ntitle = -1", "from 0 to 1000"),
        ("[fields]\ntitle = nan", "from 0 to 1000"),
        ("[sites.a.cn]\ntitle = 2", "in quotes"),
        ("[terms]\n足球 = 2", "need quotes"),
        ('[terms]\n"低空经济" = 2', "is cut into 低空 经济"),
        ("version = 2", "only version 1"),
    ],
)
def test_bad_weights_are_refused_with_the_cause(load, config, message):
    with pytest.raises(UserError, match=message):
        load(config)
