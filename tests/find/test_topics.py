import gzip
import tarfile

import pytest

from tests.support.notices import SMALL_PRINT
from tests.support.site import document, listing, stories
from webclassify.errors import UserError
from webclassify.find.focus.relevance import Judge
from webclassify.find.focus.seed_topic import Seed
from webclassify.find.focus.taxonomy import open_taxonomy
from webclassify.find.focus.topic import Topic
from webclassify.find.focus.widening import Widening
from webclassify.find.topics import import_directory, list_topics, show_topic
from webclassify.labelling import starter_model
from webclassify.page import read_page

RDF = """<?xml version="1.0" encoding="UTF-8"?>
<RDF xmlns:r="http://www.w3.org/TR/RDF/" xmlns:d="http://purl.org/dc/elements/1.0/">
<Topic r:id="Top"><catid>1</catid></Topic>
<Topic r:id="Top/World/饮品/茶">
  <catid>7</catid>
  <d:Description>&lt;p&gt;绿茶 &amp;amp;
  红茶&lt;/p&gt;</d:Description>
  <narrow r:resource="Top/World/饮品/茶/乌龙"/>
</Topic>
<Alias r:id="别名:Top/World/饮品/茶"><d:Title>别名</d:Title></Alias>
<Topic r:id="Top/Arts/Rock_&_Roll">
</Topic>
</RDF>"""
TSV = "7\tWorld/饮品/茶\t12\t绿茶 &amp; 红茶\t\t\n8\tArts/Rock_&_Roll\t3\t\t\t\n"


def judged(judge, text):
    model = starter_model()
    counts = model.segment({"body": text})
    vector = model.vectorise([counts])
    return judge.page(counts, vector, model.predict(vector)[0])


def test_concept_outweighs_its_parent_and_its_parent_its_siblings():
    terms = {row["term"]: row for row in show_topic({"topic": "光伏"})}

    assert terms["太阳能"]["weight"] > terms["发电"]["weight"] > terms["风机"]["weight"]
    assert [terms[term]["from"] for term in ("太阳能", "发电", "风机")] == [
        "concept 光伏",
        "parent of 光伏",
        "sibling of 光伏",
    ]


def test_label_shows_the_words_of_its_training_texts():
    assert {row["from"] for row in show_topic({"topic": "体育"})} == {"label 体育"}


def test_every_listed_topic_can_be_asked_for():
    for row in list_topics():
        topic = Topic.given(starter_model(), [row["topic"]])
        assert topic.labels or topic.terms


def test_unknown_topic_suggests_similar_concepts():
    with pytest.raises(UserError, match="Similar concepts: 新能源汽车"):
        Topic.given(starter_model(), ["新能源车"])


def test_excluded_word_puts_a_page_off_topic_only_if_it_is_a_subject():
    judge = Judge(starter_model(), Topic.given(starter_model(), keywords=["苹果"], exclude=["手机"]))

    assert judged(judge, "苹果丰收，果农用手机卖苹果。").on_topic
    assert not judged(judge, "苹果手机降价，手机销量带动手机市场。").on_topic


def test_widening_learns_from_hits_and_never_from_what_it_has_learnt():
    judge = Judge(starter_model(), Topic.given(starter_model(), keywords=["茶叶"]), Widening())
    for _ in range(6):
        judged(judge, "茶叶 龙井 炒制")
    assert "龙井" in judge.widening.terms

    for _ in range(20):
        judged(judge, "龙井 民宿 游客")
    judged(judge, "茶叶 龙井 炒制")

    assert "民宿" not in judge.widening.terms


def test_topic_from_a_seed_leaves_out_the_sites_name():
    body = '<a href="/">枫桥在线</a>' + listing({story.path: story.title for story in stories("体育")})
    markup = document("枫桥在线", body, '<meta name="keywords" content="枫桥在线,资讯">')

    seed = Seed.read(1, read_page(markup.encode(), "http://example.com/"), starter_model())

    assert seed.label == "体育"
    assert not {"枫桥", "在线", "资讯"} & seed.terms.keys()


@pytest.mark.parametrize("name", ["structure.rdf.u8", "structure.rdf.u8.gz", "rdf-A-s.tsv", "all.tar.gz", "."])
def test_every_form_of_dump_gives_the_same_tree(tmp_path, name):
    (tmp_path / "structure.rdf.u8").write_bytes(RDF.encode() + b"\xff\x01")
    (tmp_path / "structure.rdf.u8.gz").write_bytes(gzip.compress(RDF.encode()))
    (tmp_path / "rdf-A-s.tsv").write_text(TSV, "utf-8")
    (tmp_path / "rdf-A-c.tsv").write_text("http://example.com/\t例子\t一个网站\t7\n", "utf-8")
    with tarfile.open(tmp_path / "all.tar.gz", "w:gz") as archive:
        for file in tmp_path.glob("*.tsv"):
            archive.add(file, f"curlie-rdf/{file.name}")

    assert import_directory(tmp_path / name, tmp_path / "tree.txt") == 2

    tree = open_taxonomy(tmp_path / "tree.txt")
    assert tree.find("饮品/茶").description == "绿茶 & 红茶"
    assert tree.find("rock & roll").parent == "Arts"


@pytest.mark.parametrize(("name", "cause"), [("notes.txt", "holds no category"), ("cut.gz", "Cannot read")])
def test_bad_dump_is_refused_and_nothing_is_written(tmp_path, name, cause):
    (tmp_path / name).write_bytes(gzip.compress(RDF.encode())[:60])

    with pytest.raises(UserError, match=cause):
        import_directory(tmp_path / name, tmp_path / "tree.txt")

    assert not (tmp_path / "tree.txt").exists()


def test_parent_that_has_no_line_of_its_own_is_implied(tmp_path):
    (tmp_path / "tree.txt").write_text("生活/饮品/茶: 绿茶\n", "gbk")

    terms = show_topic({"topic": "茶", "taxonomy": str(tmp_path / "tree.txt")})

    assert {row["term"]: row["from"] for row in terms}["饮品"] == "parent of 茶"


def test_name_that_two_concepts_share_asks_for_the_path(tmp_path):
    (tmp_path / "tree.txt").write_text("水果/苹果：红富士\n公司/苹果: 手机\n", "utf-8")

    with pytest.raises(UserError, match="水果/苹果, 公司/苹果"):
        open_taxonomy(tmp_path / "tree.txt").find("苹果")


def headed(title, *, names=(), **topic):
    model = starter_model()
    counts = model.segment({"title": title, "body": SMALL_PRINT * 3})
    vector = model.vectorise([counts])
    judge = Judge(model, Topic.given(model, names, **topic), Widening())
    return judge.page(counts, vector, model.predict(vector)[0], title).on_topic


@pytest.mark.parametrize(
    ("keyword", "title", "kept"),
    [
        ("游泳", "市游泳馆保洁服务询价", True),
        ("图书", "圖 書 館搬迁公告", True),
        ("养老服务", "社区养老服务中心装修", True),
        ("茶", "茶叶市场招租", True),
        ("solar panel", "Tender for Solar-Panels", True),
        ("LED", "采购ＬＥＤ屏", True),
        ("C++", "招聘C++工程师", True),
        ("LED", "Tender cancelled", False),
        ("5G", "采购25G网卡", False),
        ("体育", "具体育儿补贴办法", False),
        ("游泳", "食堂保洁服务询价", False),
    ],
)
def test_keyword_in_the_headline_keeps_an_article_whatever_its_text(keyword, title, kept):
    assert headed(title, keywords=[keyword, "航天", "芯片", "疫苗", "光缆"]) == kept


def test_keyword_in_the_headline_overrides_neither_an_excluded_word_nor_a_label():
    assert not headed("游泳馆停车场招租", keywords=["游泳"], exclude=["停车"])
    assert not headed("游泳馆保洁服务询价", keywords=["游泳"], names=["美食"])


def test_anchor_with_a_keyword_inside_a_longer_word_is_promising():
    judge = Judge(starter_model(), Topic.given(starter_model(), keywords=["游泳"]))

    assert [anchor.relevance > 0.5 for anchor in judge.anchors(["游泳馆招租", "食堂招租"])] == [True, False]


def test_page_that_the_model_cannot_label_is_not_on_the_topic_that_it_is_nearest_to():
    model, text = starter_model(), "昨天把旧箱子搬到了楼下，顺便擦了窗户，晚上又把抽屉整理了一遍。"
    [verdict] = model.label([{"body": text}])

    assert verdict.label is None
    assert not judged(Judge(model, Topic.given(model, [verdict.best_label])), text).on_topic
