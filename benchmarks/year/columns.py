"""Notice columns that live day by day, and keep a record of what really happened. Every name is invented."""

import random
import re
from dataclasses import dataclass, field
from datetime import date, timedelta

from tests.support.columns import frame
from tests.support.site import Reply, Site, document, redirect

SITE_FAULTS = ("hangs up", "503", "firewall", "sent home", "empty list")
NOTICE_FAULTS = ("notices behind a firewall", "notices behind an unknown page", "notices 404", "notices 403")
FAULTS = (*SITE_FAULTS, *NOTICE_FAULTS, "page two 404")
_SUBJECTS = ("危房改造验收", "高标准农田建设", "义务教育招生", "河道清淤工程招标", "养老服务补贴", "秸秆综合利用")
_ROWS = (
    '<ul class="list">{}</ul>|<li><a href="{href}">{title}</a><span>{day}</span></li>',
    '<table id="t">{}</table>|<tr><td><a href="{href}" title="{title}">{title}</a></td><td>{day}</td></tr>',
    '<section><div class="n">{}</div></section>|<p><em>{day}</em><a href="{href}">{title}</a></p>',
)
_PAGES = (
    "<h1>{title}</h1><div>发布时间：{day} 浏览次数：{views}</div><div id=text>{body}</div>",
    '<article><h2 class="t">{title}</h2><p class="meta">时间：{day} 点击：{views}</p><div>{body}</div></article>',
)


@dataclass(frozen=True)
class Style:
    name: str
    archive: int = 30
    rate: float = 0.5  # notices a day
    page_size: int = 10
    is_dated: bool = True
    is_signed: bool = False
    is_pinned: bool = False
    has_files: bool = False
    is_calm: bool = False  # no faults, and no moves


@dataclass
class Notice:
    number: int
    title: str
    born: int  # the round; the archive's are below 0
    edits: list[int] = field(default_factory=list)
    withdrawn: int | None = None
    stays_listed: bool = False  # with a page that says it was taken down

    def state(self, day):
        """None before it appears, then the number of its edits, and at last "gone"."""
        if day < self.born:
            return None
        return "gone" if self.withdrawn is not None and day >= self.withdrawn else sum(e <= day for e in self.edits)


class Column:
    def __init__(self, style, seed, first_day: date, liveliness):
        self.style, self.site, self._first_day, self._liveliness = style, Site(), first_day, liveliness
        self._random = random.Random(f"{seed} {style.name}")
        self.url = self.site.url("/tzgg/")
        self.notices, self.faults = [], {}  # the fault of each round that has one
        self.day = self._design = self._addresses = 0
        self.on_request = lambda: None
        self.site.routes = _Everywhere(self._answer)
        for age in range(style.archive, 0, -1):
            self._publish(-round(age / style.rate) - 1)

    def live(self, day):
        """What happens before the round of this day."""
        self.day, chance = day, lambda odds: self._random.random() < odds * self._liveliness
        rate = self.style.rate
        for _ in range(
            int(rate) + (self._random.random() < rate % 1) + 25 * (not self.style.is_calm and chance(0.004))
        ):
            self._publish(day)
        standing = [notice for notice in self.notices if notice.state(day) != "gone" and notice.born < day]
        for some, odds in (([one for one in standing if day - one.born < 7], 0.06), (standing, 0.04)):
            if some and chance(odds):
                self._random.choice(some).edits.append(day)
            if some and chance(odds / 2):
                notice = self._random.choice(some)
                notice.withdrawn, notice.stays_listed = day, self._random.random() < 0.3
        if self.style.is_calm:
            return
        self._design += chance(0.005)
        self._addresses += chance(0.005)
        if day not in self.faults and day - 1 not in self.faults and chance(0.025):
            fault = self._random.choice(FAULTS)
            self.faults |= dict.fromkeys(range(day, day + self._random.choice((1, 1, 2, 3, 5, 10))), fault)

    def _publish(self, day):
        number = len(self.notices) + 1
        title = f"{self.style.name}关于第{number}批{self._random.choice(_SUBJECTS)}工作的通知"
        self.notices.append(Notice(number, title, day))

    def _answer(self, hit):
        if hit.path == "/robots.txt" and self.faults.get(self.day) not in ("hangs up", "503"):
            return Reply(status=404)
        self.on_request()
        fault, (path, _, query) = self.faults.get(self.day), hit.path.partition("?")
        if fault == "hangs up":
            raise ConnectionAbortedError
        if fault in ("503", "firewall"):
            return Reply(status=503) if fault == "503" else self._firewall()
        if path == "/":
            return frame("")
        if page := re.fullmatch(r"/tzgg/(?:index_(\d+)\.html)?", path):
            number = int(page[1] or 0)
            if fault == "sent home" or (fault == "page two 404" and number == 1):
                return redirect("/") if fault == "sent home" else Reply(status=404)
            return self._list_page(number, is_empty=fault == "empty list")
        if fault in NOTICE_FAULTS:
            unknown = document("提示", "<p>前方拥堵，小编正在全力疏通。</p><p>喝杯茶，歇一歇，精彩内容马上回来。</p>")
            return (self._firewall(), unknown, Reply(status=404), Reply(status=403))[NOTICE_FAULTS.index(fault)]
        if found := re.fullmatch(r"/files/(\d+)\.txt", path):
            return Reply(f"第{found[1]}批名单：东山村、西河村", headers={"Content-Type": "text/plain"})
        found = re.fullmatch(rf"/art{self._addresses}/(\d+)\.html", path)
        if not found or query != self._signature(int(found[1])):
            return Reply(status=403 if found else 404)
        return self._notice_page(self.notices[int(found[1]) - 1])

    def _signature(self, number):
        return f"ts={1750000000 + self.day}&sign={number * 7919 + self.day:x}" * self.style.is_signed

    def _firewall(self):
        event = f"{len(self.site.hits):012x}"
        return document("安全验证", f"<p>您的访问过于频繁，请完成验证后继续浏览。</p><p>事件编号：{event}</p>")

    def _date(self, notice):
        return self._first_day + timedelta(notice.born)

    def _list_page(self, number, is_empty):
        listed = [one for one in reversed(self.notices) if one.withdrawn is None or one.stays_listed] * (not is_empty)
        size, (whole, _, row) = self.style.page_size, _ROWS[self._design % len(_ROWS)].partition("|")
        shown = listed[-1:] * self.style.is_pinned + listed[size * number : size * number + size]
        rows = "".join(
            row.format(
                href=f"/art{self._addresses}/{notice.number}.html?{self._signature(notice.number)}".rstrip("?"),
                title=notice.title,
                day=self._date(notice) if self.style.is_dated else "",
            )
            for notice in shown
        )
        is_last = len(listed) <= size * number + size
        pager = "<b>下一页</b>" if is_last else f'<a href="/tzgg/index_{number + 1}.html">下一页</a>'
        return frame(f"{whole.format(rows)}<div>{pager}</div>")

    def _notice_page(self, notice):
        if (state := notice.state(self.day)) == "gone":
            return frame("<p>该内容已被发布者删除。</p>") if notice.stays_listed else Reply(status=404)
        body = (
            f"<p>各乡镇人民政府：第{notice.number}批工作现已启动，共涉及{notice.number * 7}户，请提前备齐档案。</p>"
            f"<p>申报材料请于本月{state + 1}日前报送，逾期不再受理。</p><p>特此通知。</p>"
        ) + f'<p><a href="/files/{notice.number}.txt">名单.txt</a></p>' * self.style.has_files
        page = _PAGES[self._design % len(_PAGES)]
        return frame(page.format(title=notice.title, day=self._date(notice), views=len(self.site.hits), body=body))


class _Everywhere:
    """Routes that give every path to one function."""

    def __init__(self, answer):
        self._answer = answer

    def get(self, *_):
        return self._answer
