import pytest

from tests.support.corpora import made_up_texts, run, write_jsonl
from tests.support.site import article, stories
from webclassify.errors import UserError
from webclassify.labelling.corpus import Text, read_corpus

MATCH = "主队在下半场连进两球，最终战胜客队，提前三轮获得了联赛冠军。"
MARKET = "沪深两市今天小幅高开，银行和证券板块领涨，成交量明显放大。"


def folder_of(root, files, encoding="utf-8"):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, encoding=encoding)
    return root


def contents(path):
    return sorted((text.label, text.title, text.body) for text in read_corpus(path))


@pytest.mark.parametrize(
    "files",
    [
        {"体育/1.txt": MATCH, "财经/2024/1.TXT": MARKET, "财经/2.txt": " ", "README.md": "x", "体育/.DS_Store": "x"},
        {"ClassFile/C000014/0.txt": f"&nbsp;&nbsp{MATCH}", "ClassFile/C000008/0.txt": MARKET},
        {"A/0.txt": MATCH, "B/0.txt": MARKET, "ClassList.txt": "A\t体育\nB\t财经\n其他的类别这里暂时还没有收录"},
        {"train/C39-体育/C39-体育0001.txt": MATCH, "train/C34-财经/C34-财经0001.txt": MARKET},
    ],
    ids=["folder a label", "Sogou", "class list", "Fudan"],
)
def test_folder_layouts_in_gbk_give_the_same_corpus(tmp_path, files):
    assert contents(folder_of(tmp_path, files, "gbk")) == [("体育", "", MATCH), ("财经", "", MARKET)]


@pytest.mark.parametrize(
    ("name", "content"),
    [("cnews.txt", f"体育\t{MATCH}\n财经\t{MARKET}\n"), ("a.csv", f"类别,正文\n体育,{MATCH}\n财经,{MARKET}")],
)
def test_single_files_give_the_same_corpus(tmp_path, name, content):
    assert contents(folder_of(tmp_path, {name: content}) / name) == [("体育", "", MATCH), ("财经", "", MARKET)]


def test_short_first_line_is_the_headline(tmp_path):
    assert contents(folder_of(tmp_path, {"体育/1.txt": f"主队夺冠\n{MATCH}"})) == [("体育", "主队夺冠", MATCH)]


@pytest.mark.parametrize(
    ("files", "source", "message"),
    [
        ({"体育/1.txt": MATCH, "财经/1.txt": "", "军事/1.jpg": ""}, "", "no texts for the label 军事, 财经"),
        ({"1.txt": MATCH}, "", "has no folders"),
        ({"train/a/1.txt": MATCH, "answer/a/1.txt": MATCH}, "", "Name one part"),
        ({"a.csv": "label,text\na,b\n,c"}, "a.csv", "text 2 has no label"),
        ({"a.csv": "label,title\na,b"}, "a.csv", "no column 'text'"),
        ({"a.txt": MATCH}, "a.txt", "line 1, is not a label, a tab and a text"),
    ],
)
def test_bad_corpus_is_refused_with_the_cause(tmp_path, files, source, message):
    with pytest.raises(UserError, match=message):
        read_corpus(folder_of(tmp_path, files) / source)


def test_import_keeps_the_texts_and_adds_nothing_the_second_time(tmp_path):
    texts = [Text(1, {"body": f"短句\n{MATCH}"}, "体育"), Text(2, {"title": "股市", "body": MARKET}, "财经")]
    source = write_jsonl(tmp_path / "a.jsonl", texts)

    first, second = (run("corpus", "import", source, tmp_path / "corpus") for _ in range(2))

    assert [row["added"] for row in first + second] == [1, 1, 0, 0]
    assert contents(tmp_path / "corpus") == contents(source)


def test_html_is_imported_as_its_headline_and_main_text(tmp_path):
    story = stories("体育")[0]
    saved = folder_of(tmp_path / "saved", {"a.html": article(story), "a_files/ad.html": "<p>广告</p>"})

    run("corpus", "import", saved, tmp_path / "corpus", "--label", "体育")

    assert contents(tmp_path / "corpus") == [("体育", story.title, "\n".join(story.paragraphs))]


@pytest.mark.parametrize("label", ["../up", "a/b", ".hidden", "a\\b"])
def test_label_that_is_no_folder_name_writes_nothing(tmp_path, label):
    source = write_jsonl(tmp_path / "a.jsonl", [Text(1, {"body": MATCH}, "体育"), Text(2, {"body": MATCH}, label)])

    with pytest.raises(UserError, match="cannot be a folder's name"):
        run("corpus", "import", source, tmp_path / "corpus")
    assert list(tmp_path.iterdir()) == [source]


def test_sizes_list_the_largest_label_first(tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", made_up_texts(2, ["体育"]) + made_up_texts(3, ["财经"]))

    assert [(row["label"], row["texts"]) for row in run("corpus", "sizes", source)] == [("财经", 3), ("体育", 2)]


def test_repost_is_found_with_both_labels(tmp_path):
    one, other = ("\n".join(story.paragraphs) for story in stories("体育")[:2])
    texts = [Text(1, {"body": one}, "体育"), Text(2, {"body": other}, "体育"), Text(3, {"body": f"{one}转载"}, "财经")]

    [found] = run("corpus", "duplicates", write_jsonl(tmp_path / "a.jsonl", texts))

    assert (found["id"], found["label"], found["duplicate_of"], found["its_label"]) == (3, "财经", 1, "体育")


def test_wrong_label_is_the_only_suspect(tmp_path):
    wrong = Text("wrong", made_up_texts(1, ["美食"], seed=5)[0].fields, "体育")

    [suspect] = run("corpus", "suspects", write_jsonl(tmp_path / "a.jsonl", [*made_up_texts(), wrong]))

    assert (suspect["id"], suspect["suggested"]) == ("wrong", "美食")
