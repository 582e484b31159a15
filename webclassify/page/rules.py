"""The words and weights by which a page is read. None names a site.

Sizes are in Chinese characters; three letters of an alphabet count as one (see ``layout.size_of``).
"""

import re

# --- What the markup says a box is -------------------------------------------------------------------------------

NOISE_TAGS = {"nav": "navigation", "aside": "sidebar", "footer": "footer", "figcaption": "caption"}

# Matched against each word of a class, id or role: "mainNav_2" is "main" and "nav".
NOISE_NAMES = {
    "comments": r"\w*comment(?!ary)\w*|cmt|disqus|pinglun|respond",
    "navigation": r"\w*nav|nav(?:bar|igation)\w*|\w*menu\w*|\w*crumbs?|pagination|pager|toolbar|topbar|toc",
    "footer": r"foot|\w*footer\w*|copyright|contentinfo|disclaimer|statement",
    "sidebar": r"side|aside|\w*sidebar\w*|complementary",
    "related": r"relate\w*|recommend\w*|popular|trending|rank\w*|hot|tags",
    "advert": r"ads?|adv|advert\w*|sponsor\w*|promo|banner|newsletter|subscri\w+",
    "share": r"\w*share\w*|sharing|social|qrcode|ewm",
    "dialog": r"login|modal|popup|dialog|cookies?|consent",
    "caption": r"caption|credit|byline|bio|signature",
}
CONTENT_NAMES = re.compile(r"article\w*|\w*content|entry|zoom|editor|body|text|post|story")

# --- What the words say a line is --------------------------------------------------------------------------------

# A short line that opens a section which is not the article.
NOISE_HEADINGS = {
    "comments": r"(?:网友|網友|最新|热门|全部|发表|我要|用户|读者)(?:评论|評論|留言|跟帖)"
    r"|评论区?|(?:\d+ )?comments?|leave a \w+",
    "related": r"(?:相关|相關|延伸|推荐|推薦|更多)(?:阅读|閱讀|新闻|新聞|文章|报道|報導|链接|内容|资讯|推荐|稿件|信息)"
    r"|猜你喜欢|为[你您]推荐|related(?: \w+)?|read (?:more|next)|you (?:may|might) also like",
    "sidebar": r"\w{0,4}排行榜?|(?:热点|热门|熱門|精彩|编辑|要闻)(?:推荐|推薦|关注|文章|标签)|most (?:read|popular)",
    "footer": r"友情(?:链接|連結)",
}
# A short line that is a control or small print, wherever it stands.
NOISE_LINES = {
    "navigation": r"^\W*(?:[上下前后]一?[篇条页頁则則]|(?:您?的?当前|您现在的|您的|所在|現在)位置)"
    r"|^\W*返回(?:顶部|首页|列表)"
    r"|第 ?\d+ ?[页頁].{0,3}共 ?\d+ ?[页頁]|共 ?\d+ ?[页頁条].{0,9}[页頁]",
    "share": r"^\W*分享[到至:：]|扫一扫|扫描二维码|(?:打印|列印)(?:本页|此页|本文|\W)"
    r"|关闭(?:窗口|本页|页面)|^\W*(?:打印|分享|收藏|关闭)\W*$",
    "controls": r"(?:浏览|阅读|点击|访问|瀏覽|點閱)(?:次数|量|数|率|次數)? ?[:：] ?(?:\d|次|$)"
    r"|字[号體体號](?:大小)?\W{1,4}[大小]|大\W+中\W+小",
    "footer": r"版[权權]所有|all rights reserved|©|ICP[备证]|公网安备|(?:不得|禁止|请勿|請勿)(?:转载|轉載|复制)"
    r"|^\W*(?:免责|版权)声明",
}
NOISE_LINE_SIZE = 90

# A short line of facts about the article, dropped where it opens or closes the text.
BYLINE = re.compile(
    r"(?:来源|來源|作者|编辑|編輯|责编|发布(?:时间|日期|机构|者)|(?:更新|发表|添加|信息)(?:时间|日期)|录入|审核|索\s*引\s*号)\s*[:：\t]"
    r"|^\W*(?:时间|日期)\s*[:：]\s*[\d年月日 :/.-]+$|\d[-/.月]\d\d?日? ?\d\d?:\d\d(?![-~至—])"
    r"|^(?:by|posted|updated|published)\b",
    re.IGNORECASE,
)
BYLINE_SIZE = 50

# An anchor that says nothing of its target.
VAGUE_ANCHOR = re.compile(
    r"\W*(?:(?:点击|查看|阅读|閱讀|点此|了解)*(?:详细|詳細|详情|詳情|更多|全文|进入|查看|下载|下載|这里|此处)(?:内容|附件)?"
    r"|(?:read |learn |see )?more|(?:click )?here|details|download)?\W*",
    re.IGNORECASE,
)
NOT_FOUND = re.compile(
    r"(?:页面|网页|頁面|網頁|文章|内容|信息|文件|帖子|主题|资源).{0,6}(?:不存在|未找到|找不到|没有?找到|已?被?删除|走丢|丢失)"
    r"|(?:找不到|无法找到|未找到|没有找到).{0,8}(?:页|頁|文件)|\bnot found\b"
    r"|^\W*(?:error |错误)?404(?: ?错误| error|页面)?\W*$",
    re.IGNORECASE,
)
NOT_FOUND_SIZE = 120  # an error page says no more than this

# --- Choosing the main text: see content.py for the formula ------------------------------------------------------

UNPUNCTUATED = 0.4  # the worth of a character in a line that is no sentence
LINK_COST = 0.7  # per character of a line that is mostly links
NOISE_COST = 0.3  # per character of noise
LINE_COST = 2.0  # per line, so that scraps do not add up to an article
NESTED = 0.85  # the share of its score that a box of several lines passes to its parent
INSIDE_NOISE = 0.25  # factor for a box inside one that is marked as noise
ABOVE_HEADLINE = 0.3  # factor for a box that ends before the headline
HALVING_DISTANCE = 400  # a box this much text below the headline scores half
NAMED_CONTENT = 1.15  # factor for a box whose name says it is content
REPEATED = 0.2  # the worth of a line that the site repeats across its pages
LINK_LINE = 0.6  # a line is "mostly links" above this share

# --- Page type: see kind.py for the features. A page is a topic page when the sum is positive ---------------------

PAGE_TYPE_WEIGHTS = {
    "bias": -2.0,
    "prose": 5.0,
    "headline": 0.7,
    "dateline": 1.5,
    "attachment": 2.0,
    "links": -3.0,
    "teasers": -6.0,
}
