"""The words and weights by which a page is read. None names a site.

Sizes are in Chinese characters; three letters of an alphabet count as one (see ``sentences.size_of``).
"""

import re

from webclassify.page.memo import memoised
from webclassify.page.pager_words import NEXT, PREVIOUS
from webclassify.page.patterns import Guarded

# --- What the markup says a box is -------------------------------------------------------------------------------

NOISE_TAGS = {"nav": "navigation", "aside": "sidebar", "footer": "footer", "figcaption": "caption"}

# Matched against each word of a class, id or role: "mainNav_2" is "main" and "nav".
NOISE_NAMES = {
    "comments": r"\w*comment(?!ary)\w*|cmt|disqus|pinglun|respond",
    "navigation": r"\w*nav|nav(?:bar|igation)\w*|\w*menu\w*|\w*crumbs?|pagination|pager|toolbar|topbar|toc",
    "footer": r"foot|\w*footer\w*|copyright|contentinfo|disclaimer|statement|friendlinks?",
    "sidebar": r"(?:a|left|right)?side|side(?:box|list|left|right)|\w*sidebar\w*|complementary",
    "related": r"relate\w*|recommend\w*|popular|trending|rank(?:ing|list)|hot(?:news|list)?|tags",
    "advert": r"ads?|adv|advert\w*|sponsor\w*|promo|banner|newsletter|subscri\w+",
    "share": r"\w*share\w*|sharing|social|qrcode|ewm",
    "dialog": r"login|modal|popup|dialog|cookies?|consent",
    "caption": r"caption|credit|byline|bio|signature",
}
ASIDES = frozenset({"navigation", "sidebar", "related", "footer", "comments"})  # these mention other pages
CONTENT_NAMES = re.compile(r"article\w*|\w*content|entry|zoom|editor|body|text|post|story|message")

# A word after one of these describes the layout, not the box: "has-sidebar".
QUALIFIERS = frozenset({"has", "with", "without", "no", "and", "tag", "category"})

FORUM_NAMES = frozenset({"forum", "forums", "viewthread", "postlist", "discussion", "bbs", "question"})
FORUM_SITE = re.compile(
    r"论坛|論壇|贴吧|问答|社区(?:$|\W)|forum|\bboards?\b|communit|bbs|discuz|discourse|phpwind|vbulletin|qapage",
    re.IGNORECASE,
)

# --- What the words say a line is --------------------------------------------------------------------------------

NEIGHBOUR = "[上下前后]一[篇条则則]"
TODAY = r"(?:今[天日]是|当前时间)\W*(?:\d|星期|$)"
CREDITS = (  # 资金来源 is a fact of a notice
    "(?<![金费])来源|來源|出处|作者|编辑|編輯|责编|记者|通讯员|撰稿|供稿|摄影|录入|审[核校]|校对|[初复终一二三]审|签发"
    "|发布(?:人|者|机构)"
)
DATE_LABELS = "(?:发布|更新|信息)(?:时间|日期)|发表于"

VIEWS = ("浏览", "瀏覽", "阅读", "閱讀", "阅览", "点击", "點擊", "访问", "人气", "人氣", "热度")
_COUNTED = "|".join(
    [*VIEWS, "查看", "看过", "下载", "点赞"]
)  # the last also introduce a link, so alone they mark no line
COUNTED = f"(?:{_COUNTED})"
_TIMES = "(?:次[数數]|人[数次]|[数數量率])"
COUNTER = Guarded(
    rf"{COUNTED}{_TIMES}?\s?[:：(（\[]\s?[\d,]*+(?![\d.年月:-])|(?:{COUNTED}{_TIMES}|人气|热度)\s?\d+"
    rf"|(?:{COUNTED}了?\s?\d*+\s?人?次|(?<!\d)\d++\s?(?:人次?已?|次){COUNTED})(?![\u4e00-\u9fff])"
    r"|[您你]是.{0,12}?第\s?\d+\s?[位个名]\w{0,3}|\b(?i:views?|hits)\s?:\s?\d+",
    signs=f"{_COUNTED}|您是|你是|:",
)

_PIECES = "(?:阅读|閱讀|新闻|新聞|文章|报道|報導|链接|资讯|推荐|推薦|稿件|关注|标签)"

# A short line that opens a section which is not the article.
NOISE_HEADINGS = {
    "comments": r"(?:网友|網友|最新|热门|全部|发表|我要|用户|读者)(?:评论|評論|留言|跟帖)"
    r"|评论区?|(?:\d+ )?comments?|leave a \w+",
    "related": rf"(?:相关|相關|延伸|推荐|推薦|更多){_PIECES}"
    r"|猜你喜欢|为[你您]推荐|related(?: \w+)?|read (?:more|next)|you (?:may|might) also like",
    "sidebar": rf"\w{{0,4}}排行榜?|(?:热点|热门|熱門|精彩|编辑|要闻){_PIECES}|most (?:read|popular)",
    "footer": r"友情(?:链接|連結)",
}
# A short line that is a control or small print, by how it begins or by a phrase in it.
NOISE_OPENINGS = {
    "navigation": rf"{NEIGHBOUR}|{NEXT}|{PREVIOUS}|[上下]篇|(?:您?的?[当當]前|您现在的|您的|您所在的?|現在)位置"
    rf"|返回(?:顶部|首页|列表)|{TODAY}",
    "share": r"分享[到至:：]|(?:(?:打印|分享|收藏|关闭|關閉)\W*)+$",
    "advert": r"(?:advertisement|广告|廣告)\W*$",
    "footer": r"(?:免[责責]|版[权權]|特[别別])[声聲]明|\w{0,9}[声聲]明[:：](?:$|.*(?:本[网網站文]|观点|觀點))"
    r"|凡(?:本[网網站]|[注註]明)|copyright\b",
}
NOISE_PHRASES = {
    "navigation": r"第 ?\d+ ?[页頁].{0,3}共 ?\d+ ?[页頁]|共 ?\d+ ?[页頁条].{0,9}[页頁]",
    "share": r"扫一扫|打印本[页文]|打印此页|打印[]】]|关闭窗口|关闭本页",
    "controls": "|".join(rf"{word}{_TIMES}? ?[:：] ?(?:\d|次|$)|{word}量 ?\d+(?: |$)" for word in VIEWS)
    + r"|字[号體体號](?:大小)?\W{1,4}[大小]|大\W+中\W+小",
    "footer": r"版[权權]所有(?![者人])|All [Rr]ights [Rr]eserved|©|ICP[备证]|公网安备|网站标识码|建立镜像"
    r"|不得[转轉][载載]|禁止[转轉][载載]|请勿转载|不代表本[网站]|不构成投资建议",
}
NOISE_LINE_SIZE = 90
SMALL_PRINT_SIZE = 300

# A short line of facts about the article, dropped where it opens or closes the text.
BYLINE = Guarded(
    rf"(?:{CREDITS}|索 ?引 ?号) ?[:：\t]|{DATE_LABELS}"
    r"|(?:时间|日期) ?[:：][\d年月日 /.-]+:\d\d:(?!00|59)\d\d"  # a time to the second is a stamp, not an appointment
    r"|^\W*(?:时间|日期)[:：][\d年月日 :/.-]+$|^[^:：，]*\d[-/.月]\d\d?日? ?\d\d?:\d\d(?![-~至—前])"
    r"|^(?:By|Posted|Updated|Published)\b",
    signs=":|：|\t|时间|日期|发表于|By|Posted|Updated|Published",
)
BYLINE_SIZE = 50

# A line that ends the article, once CLOSING_AFTER of the text has been said.
CLOSING = re.compile(rf"\W*(?:责任编辑|責任編輯|责编|{NEIGHBOUR}(?!\w.*。)|(?:关键词|關鍵字|标签|Tags) ?[:：]\W*$)")
CLOSING_AFTER = 0.7

# The name of a site or of the body that runs it, which <title> repeats and which is no headline.
SITE_NAME = re.compile(r".{2,20}(?:[网網局厅院会]|政府|中心|大学|学校|公司|集团|办公室|网站|门户)")

# An anchor that says nothing of its target.
VAGUE_ANCHOR = re.compile(
    r"\W*(?:(?:点击|查看|阅读|閱讀|点此|了解)*(?:详细|詳細|详情|詳情|更多|全文|进入|查看|下载|下載|这里|此处)(?:内容|附件)?"
    r"|(?:read |learn |see )?more|(?:click )?here|details?|download)?\W*",
    re.IGNORECASE,
)
is_vague = memoised(lambda anchor: VAGUE_ANCHOR.fullmatch(anchor) is not None)
NOT_FOUND = Guarded(
    r"(?i)(?:页面|网页|頁面|網頁|文章|内容|信息|文件|帖子|主题|资源).{0,6}(?:不存在|未找到|找不到|没有?找到|已?被?删除|走丢|丢失)"
    r"|(?:找不到|无法找到|未找到|没有找到).{0,8}(?:页|頁|文件)|\bnot found\b"
    r"|^\W*(?:error |错误)?404(?: ?错误| error|页面)?\W*$",
    signs="不存在|找|删除|丢|404| [fF][oO][uU]",
)
NOT_FOUND_SIZE = 120  # an error page says no more than this
# What an empty shell, an error page or a gate says in place of content.
# It is for a text in lower case, and each choice opens with a plain character, which makes the search quick.
EXCUSE = re.compile(
    r"暂无|暫無|暂未|没有(?:相关|任何|数据|记录|内容)|加载|载入|跳转|浏览器|建设中|敬请期待|维护|升级中|稍[后後候]"
    r"|出错|错误|錯誤|抱歉|对不起|服务器|访问|权限|登[录陆錄]|密码|验证|0(?<=\b[45]0)\d\b"
    r"|javascript|browser|loading|redirect|moved\b(?<=\bmoved)|error|sorry|server|forbidden|denied|unavailable"
    r"|maintenance|try again|log ?in\b|sign ?in\b|password|verif|coming soon|no (?:results|posts|items|events)"
)

# --- Choosing the main text: see content.py for the formula ------------------------------------------------------

UNPUNCTUATED = 0.4  # the worth of a character in a line that is no sentence
TABULAR = 0.7  # and in a table or in code
ATTACHMENT = 8.0  # the worth of a line that links to one, and of a picture right under the headline
LINK_COST = 0.7  # per character of a line that is mostly links
NOISE_COST = 0.3  # per character of noise
NOISE_COUNTED = 100  # no more of a noise box is charged for, so that a long one does not sink its article
LINE_COST = 2.0  # per line, so that scraps do not add up to an article
NESTED = 0.85  # the share of its score that a box of several lines passes to its parent
INSIDE_NOISE = 0.25  # factor for a box inside noise, whose score is also at most twice its square root
ABOVE_HEADLINE = 0.3  # the worth of a line above the headline
HALVING_DISTANCE = 400  # a box this much text below the headline scores half
HALVING_CLUTTER = 150  # and a line counts half after this much of links and noise since the headline
FAR = 0.25  # but never less than this
NAMED_CONTENT = 1.15  # factor for a box whose name says it is content
REPEATED = 0.2  # the worth of a line that the site repeats across its pages
BRIEF = 20  # a text that scores less is too short to be told from the lines around it
LINK_LINE = 0.6  # a line is "mostly links" above this share

# --- Page type: see page_type.py for the features. A page is a topic page when the sum is positive ---------------

PAGE_TYPE_WEIGHTS = {
    "bias": -2.6,
    "prose": 6.0,  # how much the main text says
    "headline": 1.2,  # a headline of some length stands over it
    "dateline": 1.8,  # and a date by that
    "declared": 2.0,  # a meta tag says that this is an article
    "attachment": 2.0,
    "alone": 2.2,  # a headline and a sentence, on a page that lists nothing
    "links": -1.5,  # the page's lists of titles, against the main text
    "home": -5.0,  # the same on a home page, which often has a greeting or a dated box among its lists
    "far": -1.5,  # a list stands between the headline and the text
    "rows": -7.0,  # rows of links between the headline and the end of the text, against the text
    "teasers": -9.0,  # the text is one of several under linked titles
}
