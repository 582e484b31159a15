"""A small labelled corpus, and the command line to try on it."""

import io
import json
import os
import random
from contextlib import redirect_stdout
from unittest.mock import patch

from typer.testing import CliRunner

from webclassify.cli import build_app
from webclassify.labelling.corpus import Text

WORDS = {
    "体育": "足球 篮球 教练 球员 联赛 冠军 进球 裁判 决赛 球迷 主场 比分",
    "财经": "股票 基金 银行 利率 证券 债券 股价 贷款 汇率 上市 融资 分红",
    "美食": "酱油 翻炒 豆腐 火锅 面条 食材 厨师 辣椒 清蒸 蒜末 出锅 排骨",
}
COMMON = "今天 记者 表示 城市 情况 方面 消息 目前 有关 活动"


def made_up_texts(each=12, labels=tuple(WORDS), seed=0):
    """Texts of a label's own words among common ones."""
    chance = random.Random(seed)
    return [
        Text(f"{label}{number}", {"title": "", "body": "，".join(words)}, label)
        for label in labels
        for number in range(each)
        for words in [chance.sample(WORDS[label].split(), 6) + chance.sample(COMMON.split(), 4)]
    ]


def write_jsonl(path, texts):
    rows = ({"id": text.id, "label": text.label, "title": text.title, "text": text.body} for text in texts)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


def verdict(model, body, **options):
    return model.predict(model.vectorise([model.segment({"body": body})]), **options)[0]


def run(*arguments):
    """Run a command in this process, and return the JSON lines that it printed. A ``UserError`` comes through."""
    result = CliRunner().invoke(build_app(), [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines() if line.startswith("{")]


def on_a_terminal(*arguments):
    """Run a command in this process, and return the lines that a person sees, with single spaces."""
    screen = io.StringIO()
    screen.isatty = lambda: True
    with redirect_stdout(screen), patch.dict(os.environ, TERM="unknown", COLUMNS="200", LINES="25"):
        build_app()([str(argument) for argument in arguments], standalone_mode=False)
    return [" ".join(line.split()) for line in screen.getvalue().splitlines()]
