"""A stored problem in plain words, in English or Chinese, for the screens and the digests."""

import re

from webclassify.entities import ENTER_AGAIN
from webclassify.errors import Cause

_UNREACHABLE = "The site cannot be reached. Check the address.", "无法连接到这个网站，请核对网址。"
_SCRIPTED = "Scripts write this list. Load it with a browser.", "这个列表由脚本生成，请改用浏览器加载。"
_REDESIGNED = "The site seems to be redesigned. Detect the list again.", "网站似乎改版了，请重新识别列表。"
# What to say of each cause. {} is what follows it in the problem.
_CAUSES = {
    Cause.HOST_NOT_FOUND: _UNREACHABLE,
    Cause.CONNECTION_REFUSED: _UNREACHABLE,
    Cause.TIMED_OUT: ("The site did not answer in time.", "网站长时间没有响应，请稍后再试。"),
    Cause.CONNECTION_LOST: ("The site broke off the connection.", "网站中断了连接，请稍后再试。"),
    Cause.TOO_MANY_REDIRECTS: ("The site redirects without end.", "网站反复跳转，无法打开这个页面。"),
    Cause.STAND_IN: ("The site shows a login page or the like in its place.", "网站显示的是登录页或提示页，不是正文。"),
    Cause.ROBOTS: ("The site's robots.txt forbids this page.", "网站的 robots.txt 不允许采集这个页面。"),
    Cause.DENIED: ("The allow or deny rules keep this page out.", "网址规则（allow、deny）不允许采集这个页面。"),
    Cause.LONG_PAUSE: ("The site asks for a long pause.", "网站要求暂停访问，请稍后再试。"),
    Cause.HOST_DOWN: ("The site does not answer.", "网站没有响应，请稍后再试。"),
    Cause.GATE: (
        "The site shows a firewall, captcha, login or maintenance page.",
        "网站显示的是拦截、验证、登录或维护页面。",
    ),
    Cause.ANOTHER_PAGE: ("The site shows another page in the notice's place.", "网站显示的不是这条公告。"),
    Cause.NO_TEXT: ("The newest notices have no text. Try a browser.", "最新的公告没有读到正文，请改用浏览器加载。"),
    Cause.SENT_HOME: (
        "The address now leads to the home page. Find the column's new one.",
        "网址已跳转到首页，请找到栏目的新网址。",
    ),
    Cause.HOME_PAGE: ("This is a home page. Give the address of one column.", "这是网站首页，请填写某个栏目的网址。"),
    Cause.ARTICLE: ("This is one article. Give the address of its column.", "这是一篇文章，请填写它所在栏目的网址。"),
    Cause.SILENCE: ("Nothing new for {}. It may have moved.", "这个栏目比平时久得多没有更新，可能已经迁移。"),
    Cause.COLUMNS: ("Some columns need attention {}.", "有栏目需要处理，原因见各栏目的状态。"),
    Cause.KILLED: (
        "Its check is killed before it ends. Memory may be short.",
        "检查每次都在完成前被终止，可能是内存不足。",
    ),
    Cause.NO_LIST: ("No list of notices was found on the page.", "页面上没有找到公告列表。"),
    Cause.NO_ROWS: ("The list has no rows.", "列表里没有任何条目。"),
    Cause.NO_SCRIPTED_ROWS: _SCRIPTED,
    Cause.EMPTY_SHELL: _SCRIPTED,
    Cause.LIST_GONE: _REDESIGNED,
    Cause.LIST_MOVED: _REDESIGNED,
    Cause.LIST_RESHAPED: _REDESIGNED,
    Cause.MORE_PAGES: (
        "The list has more pages than could be read. Load it with a browser.",
        "列表还有后续页面没能读取，请改用浏览器加载。",
    ),
    Cause.ERROR_FOR_ROWS: ("The site sent an error in place of the list.", "网站返回了错误信息，没有返回列表。"),
    Cause.FIELDS_MISSING: ("Nothing was found for {} on the page.", "页面上找不到 {}。"),
    Cause.NOT_DELIVERED: ("The message was not taken: {}", "对方没有接收消息：{}"),
    Cause.NO_SUCH_RECIPIENT: ("Some recipients were refused: {}", "部分收件人被拒收，其余已送达：{}"),
    Cause.SET_ASIDE: ("The robot refused some entries for their content.", "有条目因内容被机器人拒收，其余已送达。"),
    ENTER_AGAIN: (
        "The key under which it was saved is missing here, so its {} must be entered again.",
        "缺少保存时所用的密钥，请重新填写：{}。",
    ),
    **dict.fromkeys(
        ("TLS older than 1.2", "TLS without secure renegotiation", "TLS with a weak"),
        (
            "The site's encryption is out of date. The server's operator can allow it with WEBCLASSIFY_OLD_TLS_HOSTS.",
            "网站的加密方式已经过时。如确有需要，请管理员用 WEBCLASSIFY_OLD_TLS_HOSTS 放行。",
        ),
    ),
    "private address": (
        "That address is on a private network, which is closed. The server's operator can open it with "
        "WEBCLASSIFY_ALLOWED_NETWORKS.",
        "这是内网地址，不能访问。如确有需要，请管理员用 WEBCLASSIFY_ALLOWED_NETWORKS 开放。",
    ),
}
_SECRETS = {
    **{"cookie": "Cookie", "headers": "请求头", "proxy": "代理", "node": "节点地址"},
    **{"webhook URL": "Webhook 地址", "signing secret": "签名密钥", "mail account": "发件邮箱"},
}
_CAUSE = re.compile(rf"(?P<cause>{'|'.join(map(re.escape, _CAUSES))}):? ?(?P<rest>.*)|HTTP (?P<status>\d+)")


def in_plain_words(problem: str, *, chinese: bool) -> str:
    """By the first cause that it names."""
    if not (found := _CAUSE.search(problem)):
        return problem
    if status := found["status"]:
        return _of_status(status)[chinese]
    rest = found["rest"].rstrip(".")
    if found["cause"] == ENTER_AGAIN and chinese:
        rest = "、".join(_SECRETS.get(name, name) for name in rest.split(", "))
    return _CAUSES[found["cause"]][chinese].format(rest)


def _of_status(status: str) -> tuple[str, str]:
    if status in ("404", "410"):
        return f"The site has no such page (HTTP {status}).", f"网站上没有这个页面（HTTP {status}），请核对网址。"
    if status in ("401", "403", "412"):
        return (
            f"The site refused (HTTP {status}). It may need a cookie or a browser.",
            f"网站拒绝访问（HTTP {status}），可能需要填写 Cookie 或用浏览器加载。",
        )
    return f"The site answered with an error (HTTP {status}).", f"网站返回了错误（HTTP {status}），请稍后再试。"
