"""Telling a control, whose address changes something when it is fetched, from a link to a page.

No one sign is enough: 删除 may name a chapter of a manual, and ``/sql/delete`` its address. So the label, the address
and the markup each give points, and a link with ``_ENOUGH`` of them is a control.
"""

import re
from collections.abc import Mapping
from urllib.parse import parse_qsl, unquote

from webclassify.page.filetypes import is_file
from webclassify.page.memo import memoised

_ENOUGH = 2

# --- Addresses. The mild verbs are nouns too, and name sections: /vote/, /buy/.
_LEAVES = r"(?:log|sign|login)_?(?:out|off)|quit|exit|tuichu|zhuxiao"
_DESTROYS = (
    r"del|delete|remove|destroy|erase|purge|trash|clear|empty|cancel|revoke|disable|reset|shanchu"
    r"|un(?:subscribe|follow|bind|publish|like|watch)"
)
_MILD = (
    r"add|create|insert|edit|modify|update|save|submit|set|toggle|mark|move|close|lock|ban|enable|approve|reject|audit"
    r"|accept|confirm|send|buy|pay|checkout|vote|upvote|digg|like|follow|subscribe|fav|favou?rite|join|checkin|restore"
)
_GRAVE_VERB = re.compile(f"{_LEAVES}|{_DESTROYS}")
_LEAVING, _DESTROYING, _CHANGING = (re.compile(verbs) for verbs in (_LEAVES, _DESTROYS, _MILD))
_RUN_TOGETHER = re.compile(
    r"(?:do|batch)?(del(?:ete)?|remove|clear|cancel|add)(?:all|one|item|user|news|file|msg|info|post|order|(?:to)?cart)?"
)
_NAMES_THE_ACTION = re.compile(r"a|ac|act|action|do|op|opt|oper|operation|cmd|command|_?method|task|event|func|dopost")
# A parameter that is the command itself, or a token such as only a request that changes something needs
_SWITCH = re.compile(
    rf"(?:{_LEAVES}|del|delete|remove|unsubscribe|add|buy|vote)(?:[_-]?(?:id|item|to[_-]?cart))?|formhash|_wpnonce|sesskey",
    re.IGNORECASE,
)
_MAY_COMMAND = re.compile(
    rf"&(?:{_NAMES_THE_ACTION.pattern}|mod|r|s|route|{_SWITCH.pattern}|[^=&]*%[^=&]*)(?![^=&])", re.IGNORECASE
)
_JSON_FIELD = re.compile(r'"(\w+)":"(\w+)"')
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ID = re.compile(r"\d+|[0-9a-f-]{16,}|\w{0,8}id", re.IGNORECASE)
_STATIC = re.compile(r"\.s?html?$|\.md$|/$")
_SCRIPT = re.compile(r"\.(?:php|aspx?|ashx|jspx?|do|action|cgi)$")
_LONGEST_NAME = 3  # words; a longer one is a headline's slug

# --- Labels
_POLITE = r"(?:点此|点击|立即|马上|一键|批量|全部|彻底|永久|确认|确定|安全|我要)?"
_VERB = (
    r"[删刪]除?|移除|清[空除]|撤[销回銷下]|作废|取消|退订|解绑|解除绑定|下架|禁用|停用|重置|驳回|[编編][辑輯]|修改"
    r"|delete|remove|erase|trash|clear|empty|cancel|revoke|disable|reset|edit|un(?:subscribe|follow|publish)"
)
_MILD_VERB = (
    r"加入|添加|放入|移[入至到]|购买|抢购|下单|支付|结算|收藏|关注|订阅|点?赞|顶|踩|投票|投.{1,2}票|签到|签收|报名|领取|举报|提交"
    r"|保存|发布|审核|通过|批准|同意|拒绝|置顶|启用|恢复|关闭|锁定|归档|标[记为]|设[为置]|退出|注销"
    r"|add|buy|pay|vote|like|follow|subscribe|save|submit|approve|reject|publish|mark as"
)
_OWN_THING = (
    r"(?:[此该本这][条篇个项]?|所选|选中|全部|所有|我的|当前).{0,4}|[账帐][号户]|订单|购物车|收藏夹?|关注|订阅|报名|预约|置顶|评论"
    r"|留言|帖子?|记录|消息|缓存|(?:all|this|my|selected)\b.{0,12}|account|order|cart|post|comment|item"
)
_PLAIN_COMMAND = re.compile(
    rf"{_POLITE}(?:(?:退出|注销|註銷|登出)(?:登[录陆錄入]|系统|后台|管理|(?:当前)?(?:[账帐][号户]|用户))?"
    r"|(?:log|sign) ?(?:out|off)"
    rf"|(?:{_VERB}) ?(?:{_OWN_THING})|(?:加入|添加到|放入)(?:购物车|購物車|收藏夹?)|add to (?:cart|basket|bag|wishlist)"
    r"|(?:标记?|设)为已读|(?:立即|一键|确认)(?:购买|抢购|下单|支付|领取)|buy now)"
)
_BARE_COMMAND = re.compile(rf"{_POLITE}(?:{_VERB})")
_BEGINS_AS_COMMAND = re.compile(rf"{_POLITE}(?:{_VERB}|{_MILD_VERB})(?![a-z])")
_NAMES_ITS_OBJECT = re.compile(rf"{_POLITE}(?:{_VERB}) ?[:：“\"'《「此该这]", re.IGNORECASE)
_DECORATION = re.compile(r"^[\W_]+|\s*[(（][^()（）]*[)）]\W*$|[\W_]+$")
_EXPLAINS = re.compile(r"如何|怎[样么]|什么|为何|[的与和]|用法|教程|语句|命令|指南|\b(?:how|why|what)\b")
_LONGEST_COMMAND = 24  # bytes: eight Chinese characters, or four words

_ASKING = frozenset({"onclick", "data-confirm", "data-method", "data-turbo-method"})
_CONFIRMS = re.compile(r"confirm\w*\s*\(", re.IGNORECASE)
_ASKS_TO_LEAVE = re.compile(r"离开|跳转|外部|站外|非本|访问|下载|leav|external|download", re.IGNORECASE)


def is_control(url: str, label: str = "", attributes: Mapping[str, str | None] | None = None) -> bool:
    """Whether following this link may delete, buy, sign out or otherwise change something."""
    points = _label_points(label) + (_markup_points(attributes) if attributes and _may_ask(attributes) else 0)
    # Most links end here. A path gives two points at most, and those only for a grave verb.
    if points <= 0 and "?" not in url and (points < 0 or not _has_grave_verb(url)):
        return False
    return points + _address_points(url, label) >= _ENOUGH


@memoised
def _has_grave_verb(url: str) -> bool:
    return _GRAVE_VERB.search(url.lower(), url.find("/", 8)) is not None


def is_command(label: str) -> bool:
    """Whether the words could be those of a button, wherever it leads."""
    return _label_points(label) > 0


def names_a_change(url: str, form: str | None = None) -> bool:
    """For a request that no reader chose, such as a script's: any verb in its address or its form is too much."""
    path, _, query = url.partition("?")
    fields = [*parse_qsl(query), *parse_qsl(form or ""), *_JSON_FIELD.findall(form or "")]
    return bool(_verb_points(_last_name(path)[0])) or any(_names_an_action(*field) for field in fields)


@memoised
def _label_points(label: str) -> int:
    if _NAMES_ITS_OBJECT.match(label):
        return 1
    if len(label) > 2 * _LONGEST_COMMAND:
        return -2
    words = _DECORATION.sub("", label).lower()
    words = words if words.isascii() else "".join(words.split())
    if _PLAIN_COMMAND.fullmatch(words):
        return 3
    if _BARE_COMMAND.fullmatch(words):
        return 2
    if len(words.encode(errors="replace")) > _LONGEST_COMMAND or _EXPLAINS.search(words):
        return -2
    return 1 if _BEGINS_AS_COMMAND.match(words) else 0


def _may_ask(attributes: Mapping[str, str | None]) -> bool:
    return not _ASKING.isdisjoint(attributes) or "(" in (attributes.get("href") or "")


def _markup_points(attributes: Mapping[str, str | None]) -> int:
    if (attributes.get("data-method") or attributes.get("data-turbo-method") or "get").lower() != "get":
        return 4
    script = f"{attributes.get('onclick') or ''} {attributes.get('href') or ''}"
    # Government sites also ask before they let a reader leave for another site.
    asks = "data-confirm" in attributes or (_CONFIRMS.search(script) and not _ASKS_TO_LEAVE.search(script))
    return 3 if asks else 0


def _address_points(url: str, label: str) -> int:
    path, _, query = url.partition("?")
    if points := _query_points(query):
        return points
    name, has_id = _last_name(path)
    verb = _verb_points(name)
    if has_id or query or _SCRIPT.search(path):
        return min(verb, 2)
    if verb == 3:
        return 1 if _STATIC.search(path) else 2
    # An address that takes no argument is a page's, all the more if the page is named as its link is.
    is_named_so = not label.isascii() and label in unquote(path)
    return -2 if is_named_so or is_file(url) else -1 if _STATIC.search(path) else min(verb, 1)


@memoised
def _query_points(query: str) -> int:
    points = 0
    for name, value in parse_qsl(query, keep_blank_values=True) if _MAY_COMMAND.search(f"&{query}") else ():
        if _names_an_action(name, value):
            return 4
        is_route = name == "mod" or (name in ("r", "s", "route") and "/" in value)
        if (is_route and _verb_points(_last_name(f"///{value}")[0]) > 1) or (
            _SWITCH.fullmatch(name) and value not in ("0", "false")
        ):
            points = 2
    return points


def _names_an_action(name: str, value: str) -> bool:
    return bool(_NAMES_THE_ACTION.fullmatch(name.lower()) and _verb_points(value))


@memoised
def _last_name(path: str) -> tuple[str, bool]:
    """The last step of the path that is no id, and whether an id follows it: ``/news/delete/id/3.html``."""
    steps = [step.partition(";")[0].rpartition(".")[0] or step for step in unquote(path).split("/")[3:] if step]
    names = [index for index, step in enumerate(steps) if not _ID.fullmatch(step)]
    if not names:
        return "", bool(steps)
    return steps[names[-1]], names[-1] < len(steps) - 1 or steps[names[-1]][-1].isdigit()


@memoised
def _verb_points(name: str) -> int:
    """3 if a name such as ``deleteNotice`` or ``news_del`` signs out, 2 if it destroys, 1 if it may change."""
    words = [word.lower() for word in _WORD.findall(name)] if name.isascii() else []
    if not 0 < len(words) <= _LONGEST_NAME:
        return 0
    if any(_LEAVING.fullmatch("".join(end)) for end in (words[-1:], words[-2:])):
        return 3
    ends = [found[1] if (found := _RUN_TOGETHER.fullmatch(word)) else word for word in (words[0], words[-1])]
    return 2 if any(map(_DESTROYING.fullmatch, ends)) else 1 if any(map(_CHANGING.fullmatch, ends)) else 0
