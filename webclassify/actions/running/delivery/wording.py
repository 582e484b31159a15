"""A report in its reader's language and time zone, for every format that a person reads."""

from datetime import datetime
from typing import NamedTuple

from webclassify.actions.running.delivery.report import Entry, Report, Trouble, one_line
from webclassify.actions.running.problems import in_plain_words
from webclassify.facts.deadlines import due_at
from webclassify.facts.stories import shown

_MOST_SOURCES = 5
_LINE_FACTS = ("deadline", "budget", "purchaser", "winner", "award", "doc_number", "issuer")
_WORDS = {
    **{"new": ("New", "新增"), "changed": ("Changed", "修改"), "removed": ("Withdrawn", "撤下")},
    **{"unsteady": ("Unsteady", "反复变动"), "due": ("Due soon", "即将截止")},
    **{
        "broken": ("Trouble", "异常"),
        "recovered": ("Recovered", "恢复"),
        "troubles": ("Columns and tasks", "栏目状况"),
    },
    **{"tender": ("Tenders", "招标采购"), "correction": ("Corrections", "更正"), "award": ("Awards", "中标成交")},
    **{"policy": ("Documents", "政策文件"), "other": ("Other notices", "其他")},
    **{"doc_number": ("Number", "文号"), "issuer": ("Issuer", "发文机关"), "issued_on": ("Issued", "成文日期")},
    **{"project_number": ("Project", "项目编号"), "purchaser": ("Purchaser", "采购人"), "winner": ("Winner", "中标人")},
    **{"budget": ("Budget", "预算"), "award_amount": ("Award", "中标金额"), "deadline": ("Deadline", "截止时间")},
    **{
        "untitled": ("(no title)", "（无标题）"),
        "also": ("Also at", "另见"),
        "nothing": ("Nothing new.", "没有新动态。"),
    },
}
_STATUSES = {
    **{"layout changed": "页面改版", "suddenly empty": "列表变空", "no list": "未找到列表", "pages unread": "未读完"},
    **{"not a column": "不是栏目页", "down": "无法访问", "unreadable": "正文无法读取", "silent": "长期无更新"},
    **{"key missing": "需重新填写密钥", "run partial": "检查部分完成", "run failed": "检查失败"},
}


class Wording(NamedTuple):
    report: Report

    @property
    def is_chinese(self) -> bool:
        return self.report.language == "zh"

    def word(self, name: str) -> str:
        return _WORDS[name][self.is_chinese]

    def fact_name(self, name: str) -> str:
        return self.word("award_amount" if name == "award" else name)

    def mark(self, item: Entry | Trouble) -> str:
        if isinstance(item, Trouble):
            return self.word("recovered" if item.has_ended else "broken")
        return self.word("unsteady" if item.unsteady else item.kind)

    def origin(self, entry: Entry) -> str:
        return f"{entry.source} {(entry.published_at or '')[:10]}".strip()

    def facts(self, entry: Entry) -> str:
        values = {name: shown(name, entry.facts[name]) for name in _LINE_FACTS if name in entry.facts}
        values |= {"deadline": self.deadline(entry.facts["deadline"])} if "deadline" in values else {}
        return " · ".join(f"{self.fact_name(name)} {one_line(value, 40)}" for name, value in values.items())

    def changes(self, entry: Entry) -> list[str]:
        return [*(change.told(chinese=self.is_chinese) for change in entry.changes), *entry.edits]

    def also(self, entry: Entry) -> str:
        names = list(dict.fromkeys(repost.source for repost in entry.also))
        more = f" +{len(names) - _MOST_SOURCES}" if len(names) > _MOST_SOURCES else ""
        return f"{self.word('also')} {self._either(', ', '、').join(names[:_MOST_SOURCES])}{more}" if names else ""

    def details(self, entry: Entry) -> list[str]:
        """The lines under its headline."""
        return list(filter(None, [self.facts(entry), *self.changes(entry), entry.sentence, self.also(entry)]))

    def note(self, trouble: Trouble) -> str:
        status = self._either(trouble.status, _STATUSES.get(trouble.status, trouble.status))
        if trouble.has_ended:
            return self._either(f"Well again (was: {status})", f"已恢复正常（此前：{status}）")
        return f"{status}: {in_plain_words(trouble.problem, chinese=True) if self.is_chinese else trouble.problem}"

    def deadline(self, stated: str) -> str:
        """As the notice states it, which is in China's time; for a reader elsewhere, also in theirs."""
        due = due_at(stated)
        local = due.astimezone(self.report.zone)
        theirs = f" ({local:%m-%d %H:%M %Z})" if "T" in stated and local.utcoffset() != due.utcoffset() else ""
        return stated.replace("T", " ") + theirs

    def moment(self, when: datetime) -> str:
        return f"{when.astimezone(self.report.zone):%m-%d %H:%M}"

    def health(self) -> str:
        if not (health := self.report.health):
            return ""
        total, since = health.well + health.troubled + health.unchecked, health.checked_at
        when = self.moment(since) if since else ""
        parts = {
            self._either(
                f"{health.well} well, read since {when}", f"{health.well} 个正常（{when} 起均已检查）"
            ): health.well,
            self._either(f"{health.troubled} need attention", f"{health.troubled} 个需要处理"): health.troubled,
            self._either(f"{health.unchecked} not checked", f"{health.unchecked} 个未检查"): health.unchecked,
        }
        told = [text for text, count in parts.items() if count]
        line = self._either(f"Watching {total}: {'; '.join(told)}.", f"监测 {total} 个来源：{'，'.join(told)}。")
        repeats = self._either(
            f" Reposts of earlier entries: {health.repeats}.", f"另有 {health.repeats} 条是此前内容的转载。"
        )
        nothing = self._either("Nothing is being watched.", "没有正在监测的来源。")
        offers = self._either(f" New columns on offer: {health.offers}.", f"发现 {health.offers} 个新栏目，待确认。")
        return (line if total else nothing) + repeats * bool(health.repeats) + offers * bool(health.offers)

    def _either(self, english: str, chinese: str) -> str:
        return chinese if self.is_chinese else english
