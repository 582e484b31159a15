"""What the Watch screens say of problems and schedules, in both languages, and how their forms name a schedule."""

import re
from urllib.parse import urlsplit

from flask import Blueprint, request

from webclassify.actions.watching import collect_tasks
from webclassify.errors import UserError
from webclassify.schedules import Schedule
from webclassify.store.tasks import Task
from webclassify.web.language import t
from webclassify.web.screens import database

blueprint = Blueprint("watch_words", __name__)

# A part of an action's message, and what to say in its place. Without English, the message itself will do.
_PROBLEMS = [
    (r"webhook's URL", "", "请粘贴完整的 Webhook 地址（以 https:// 开头，不含用户名和密码）。"),
    (r"did not take the message: (.*)", r"The message was not taken: \1", r"对方没有接收消息：\1"),
    (r"(?s)Rows to put right in .*?: (\d+)\.(.*)", "", r"没有导入任何栏目，请先改正这 \1 行：\2"),
    (
        r"is not a web address",
        "That is not a web address. Write it like https://example.com/news/.",
        "这不是网址。请写成 https://example.com/tzgg/ 这样的形式。",
    ),
    (r"HTTP (404|410)", r"The site has no such page (HTTP \1).", r"网站上没有这个页面（HTTP \1），请核对网址。"),
    (
        r"HTTP (401|403|412)",
        r"The site refused (HTTP \1). It may need a cookie or a browser.",
        r"网站拒绝访问（HTTP \1），可能需要填写 Cookie 或用浏览器加载。",
    ),
    (r"HTTP (\d+)", r"The site answered with an error (HTTP \1).", r"网站返回了错误（HTTP \1），请稍后再试。"),
    (r"timed out", "The site did not answer in time.", "网站长时间没有响应，请稍后再试。"),
    (
        r"Cannot connect|[Cc]onnection refused",
        "The site cannot be reached. Check the address.",
        "无法连接到这个网站，请核对网址。",
    ),
    (r"robots\.txt", "", "网站的 robots.txt 不允许采集这个页面。"),
    (
        r"empty shell|fetches no rows",
        "Scripts write this list. Load it with a browser.",
        "这个列表由脚本生成，请改用浏览器加载。",
    ),
    (r"no list of notices", "No list of notices was found on the page.", "页面上没有找到公告列表。"),
    (
        r"no longer where it was|list has moved|another form",
        "The site seems to be redesigned. Detect the list again.",
        "网站似乎改版了，请重新识别列表。",
    ),
    (r"the list has no rows", "The list has no rows.", "列表里没有任何条目。"),
    (r"rows by POST", "", "这个列表通过 POST 请求加载，无法预览，但正式采集可以读取。"),
    (r"nothing was found for (.*?)\.?$", r"Nothing was found for \1 on the page.", r"页面上找不到 \1。"),
    (r"Nothing is picked", "", "还没有选中内容，请先在页面上点一下。"),
    (r"is in no list", "", "它不在列表里，请点选列表中任意一条的标题。"),
    (r"not in one of the list's rows", "", "它不在列表的条目里，请点选某一条里的内容。"),
    (r"Pick a title in the list first", "", "请先点选列表中任意一条的标题。"),
    (r"no link to another page", "", "它不是通往另一页的链接。"),
    (r"tells the rows apart", "", "这个字段用来区分各条记录，不能改动。"),
    (r"already a \w+ named ('.*')", r"The name \1 is taken.", r"名称 \1 已被使用，请换一个。"),
    (r"name is one line", "Give a name, of at most 100 characters.", "请填写名称，不超过 100 个字。"),
    (r"Cookies are written|header or cookie", "", "Cookie 的写法是 a=1; b=2。"),
    (r"not a spreadsheet", "", "请上传 .xlsx 或 .csv 表格。"),
    (r"has no column 'url'", "", "表格里没有“网址”这一列，请在第一行写上列名。"),
    (r"has no URL under", "", "表格的“网址”一列是空的。"),
    (r"not a template file", "", "上传的表格只能填已保存的模板名称，不能填文件路径或代理。"),
    (r"has no signature", "", "这种机器人不使用签名密钥，请留空。"),
]
_UNITS = {"m": "分钟", "h": "小时", "d": "天", "w": "周"}
_WEEKDAYS = {"daily": "*", "weekdays": "1-5", "weekly": "1"}


@blueprint.app_template_filter("watch_problem")
def explain(problem: object) -> str:
    message = str(problem)
    for pattern, english, chinese in _PROBLEMS:
        if found := re.search(pattern, message):
            return found.expand(wording) if (wording := t(english, chinese)) else message
    return message


@blueprint.app_template_filter("watch_url")
def without_password(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


@blueprint.app_template_filter("watch_schedule")
def describe(schedule: Schedule) -> str:
    if every := re.fullmatch(r"(\d+)([mhdw])", schedule.every or ""):
        return t(f"Every {every[1]} {every[2].replace('m', 'min')}", f"每 {every[1]} {_UNITS[every[2]]}")
    if cron := re.fullmatch(r"(\d+) (\d+) \* \* (\*|1-5|1)", schedule.cron or ""):
        days = {"*": t("Daily", "每天"), "1-5": t("Weekdays", "工作日"), "1": t("Mondays", "每周一")}[cron[3]]
        return f"{days} {int(cron[2]):02}:{int(cron[1]):02}"
    return str(schedule) if schedule.every or schedule.cron or schedule.start else t("On request", "仅手动")


def sent_schedule() -> Schedule:
    """From the form's ``schedule`` and ``time``."""
    choice = request.form.get("schedule", "")
    if choice in ("1h", "6h", "manual"):
        return Schedule.parse(every=None if choice == "manual" else choice)
    clock = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", request.form.get("time", "").strip())
    if not clock or choice not in _WEEKDAYS:
        raise UserError(t("Choose how often, and a time such as 08:00.", "请选择频率，并填写时间，例如 08:00。"))
    return Schedule.parse(cron=f"{int(clock[2])} {int(clock[1])} * * {_WEEKDAYS[choice]}")


def sent_plan() -> Schedule | Task | None:
    """A schedule of its own, a task to join, or None to leave things as they are."""
    choice = request.form.get("schedule")
    joined = next((task for task in collect_tasks(database()) if choice == f"task-{task.id}"), None)
    return None if choice == "keep" else joined or sent_schedule()
