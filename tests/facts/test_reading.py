"""The notices are model-written, after the national forms."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webclassify import extract
from webclassify.facts import File, read_facts, with_files
from webclassify.facts.amounts import amount
from webclassify.page import Page

TENDER, AWARD, CORRECTION = "实验台采购项目招标公告", "实验台采购项目中标公告", "实验台采购项目更正公告"
RULES = "关于加强茶园管理的通知"
BODY = "各县人民政府：\n为加强茶园管理，现将有关事项通知如下，请认真执行。"
FIRM, OTHER_FIRM = "青川木器有限公司", "白塔家具有限公司"


def read(title, text, files=()):
    return read_facts(Page(title=title, text=text, published_at="2024-03-05"), files)


def cases(title, name, *rows):
    return [pytest.param(title, text, name, value, id=f"{name}-{n}") for n, (text, value) in enumerate(rows)]


@pytest.mark.parametrize(
    ("title", "text", "name", "value"),
    [
        *cases(
            TENDER,
            "project_number",
            ("一、项目编号：QC-2024-017（招标文件编号：QC-2024-017A）", "QC-2024-017"),
            ("本项目（项目编号：青财采〔2024〕17号）现公开招标。", "青财采〔2024〕17号"),
            ("招 标 编 号：\nＱＣ２０２４－１７", "QC2024-17"),
            ("项目编号：QC2024017 项目名称：实验台", "QC2024017"),
            ("项目名称\t项目编号\t预算金额（万元）\n实验台\tQC2024017\t37.5", "QC2024017"),
            ("项目名称\t实验台\t项目编号\tQC2024017\n采购方式\t公开招标\t数量\t20", "QC2024017"),
            ("项目编号：无\n汇款时请注明项目编号2024年3月5日前到账", None),
            ("\n".join(f"项目编号：QC202401{n}" for n in range(6)), None),
        ),
        *cases(
            TENDER,
            "purchaser",
            ("1.采购人信息\n名 称：青川县第一中学\n2.采购代理机构信息\n名 称：白塔招标有限公司", "青川县第一中学"),
            ("项目已批准建设，招标人为青川县水务局，资金来自财政。", "青川县水务局"),
            ("白塔招标有限公司受青川县人民医院的委托，对实验台进行招标。", "青川县人民医院"),
            ("招标人：青川县水务局（盖章） 地址：东街1号", "青川县水务局"),
            ("采购人（甲方）：青川县机关事务服务中心(本级)", "青川县机关事务服务中心(本级)"),
            ("采购人地址：青川县人民政府\n与采购人存在利害关系的单位不得参加。\n采购人：详见招标文件", None),
        ),
        *cases(
            TENDER,
            "budget",
            ("预算金额：￥37.500000 万元（人民币）", 375_000),
            ("预算金额（万元）：37.5", 375_000),
            ("本项目采购预算为人民币叁拾柒万伍仟元整。", 375_000),
            ("项目预算：\n1,375,000.50\n元", 1_375_000.5),
            ("预算总金额：1.2亿元", 120_000_000),
            ("序号\t名称\t预算金额（万元）\t数量\n1\t实验台\t37.5\t20", 375_000),
            ("包号\t名称\t预算金额（万元）\t数量\n1\t台\t30\t2\n2\t椅\t7.5\t2\n合计\t\t37.5\t4", 375_000),
            ("包号\t名称\t预算金额（万元）\t数量\n1\t台\t30\t2\n2\t椅\t7.5\t2", None),
            ("第一包预算：30万元\n第二包预算：7.5万元", None),
            ("第一包预算：30万元\n第二包预算：7.5万元\n项目总预算：37.5万元", 375_000),
            ("预算金额：80", None),
            ("预算金额：85元/吨", None),
            ("预算金额：5万美元", None),
            ("预算100万元以上的项目须报批。最高限价：36万元", None),
        ),
        *cases(
            TENDER,
            "deadline",
            ("四、提交投标文件截止时间、开标时间和地点\n2024年03月27日 09点30分（北京时间）", "2024-03-27T09:30"),
            ("获取招标文件截止时间：2024年3月12日\n投标截止时间：2024年3月27日下午2:30", "2024-03-27T14:30"),
            ("潜在投标人应获取招标文件，并于2024-03-27 09:30:00（北京时间）前递交投标文件。", "2024-03-27T09:30"),
            ("响应文件递交时间：2024年3月27日9:00-9:30", "2024-03-27T09:30"),
            ("报价时间：2024年3月20日至2024年3月27日17时", "2024-03-27T17:00"),
            ("请于3月27日（星期三）上午九点前将报价单送至总务处。", "2024-03-27T09:00"),
            ("投标文件递交的截止时间（投标截止时间，下同）为\n2024\n年\n3\n月\n27\n日", "2024-03-27"),
            ("保证金缴纳截止时间：2024年3月26日\n开标时间：2024年3月27日9时", "2024-03-27T09:00"),
            ("投标截止时间：2024年3月27日24:00", "2024-03-27T23:59"),
            ("投标截止时间：2024年2月30日", None),
            ("提出异议的截止时间：2024年3月12日。请于2024年3月12日前提交质疑函。投标截止时间另行通知。", None),
        ),
        *cases(
            CORRECTION,
            "deadline",
            ("原投标截止时间：2024年3月27日9:30，现更正为：2024年4月27日9:30", "2024-04-27T09:30"),
            ("投标截止时间由2024年3月27日延期至2024年4月27日。", "2024-04-27"),
            ("更正项\t更正前内容\t更正后内容\n投标截止时间\t2024年3月27日\t2024年4月27日", "2024-04-27"),
            ("更正前：\n投标截止时间：2024年3月27日\n更正后：\n投标截止时间：2024年4月27日", "2024-04-27"),
            ("开标时间延期至2024年4月27日9时。\n更正日期：2024年3月20日", "2024-04-27T09:00"),
            ("原投标截止时间：2024年3月27日，新的时间另行通知。\n更正日期：2024年3月20日", None),
        ),
        *cases(
            CORRECTION,
            "budget",
            ("原预算金额：37.5万元，现更正为：40万元", 400_000),
            ("更正前：预算金额：37.5万元\n更正后：预算金额：40万元", 400_000),
            ("更正项\t更正前\t更正后\n预算金额（万元）\t37.5\t40", 400_000),
        ),
        *cases(
            CORRECTION,
            "winner",
            (f"原中标供应商：{OTHER_FIRM}\n现更正为：\n中标供应商：{FIRM}", FIRM),
            (f"原中标人放弃，现确定第二候选人{FIRM}为中标供应商。", FIRM),
        ),
        *cases(
            RULES,
            "doc_number",
            (f"青政办发[2024] 12号\n{BODY}", "青政办发〔2024〕12号"),
            (f"青政〔2024〕12号 签发人：某某\n{BODY}", "青政〔2024〕12号"),
            (f"发文字号：青政（2024）12号\n{BODY}", "青政〔2024〕12号"),
            (f"青川县人民政府令\n第12号\n{BODY}", "青川县人民政府令第12号"),
            (f"{BODY}\n根据《茶园办法》（青政〔2020〕3号）执行。\n青政〔2020〕3号", None),
        ),
        *cases(
            RULES,
            "issuer",
            (f"{BODY}\n青川县农业农村局 青川县财政局\n2024年3月1日", "青川县农业农村局"),
            (f"{BODY}\n农 业 部\n财 政 部\n2024年3月1日", "农业部"),
            (f"{BODY}\n青川县农业局青川县财政局\n2024年3月1日", "青川县农业局"),
            (f"{BODY}\n青川市财政局白塔分局\n2024年3月1日", "青川市财政局白塔分局"),
            (f"{BODY}\n青川县茶业协会 2024年3月1日", "青川县茶业协会"),
            (f"青川县农业局文件\n青农〔2024〕12号\n{BODY}\n2024年3月1日", "青川县农业局"),
            (f"{BODY}\n附件：茶园名单\n2024年3月1日", None),
        ),
        *cases(
            RULES,
            "issued_on",
            (f"{BODY}\n青川县农业局\n二〇二四年三月一日\n附件\n青川县茶业协会\n2024年2月1日", "2024-03-01"),
            (f"成文日期：2024-03-01 发布日期：2024-03-05\n{BODY}", "2024-03-01"),
            (f"发布时间：2024-03-05\n{BODY}\n青川县政府办公室2024年3月4日印发", None),
        ),
        *cases(
            "关于申报茶园补贴的通知",
            "deadline",
            (f"{BODY}\n请于4月10日前将申报材料报送我局。", "2024-04-10"),
            (f"{BODY}\n申报时间：2024年4月1日至10日。", "2024-04-10"),
            (f"{BODY}\n申报时间：2024年4月1日起。", None),
        ),
        *cases(RULES, "deadline", (f"{BODY}\n请于4月10日前将工作总结报送我局。", None)),
    ],
)
def test_fact_is_read_or_left_out(title, text, name, value):
    facts = read(title, text)

    assert facts.values.get(name) == value
    assert all(fact.passage for fact in facts.found.values())


@pytest.mark.parametrize(
    ("text", "award"),
    [
        (f"三、中标信息\n供应商名称：{FIRM}\n供应商地址：东街1号\n中标（成交）金额：36.8（万元）", 368_000),
        (
            f"总中标金额：50万元\n包1中标人：{FIRM}，中标价：36.8万元\n包2中标人：{OTHER_FIRM}，中标价：13.2万元",
            368_000,
        ),
        (f"序号\t中标金额(元)\t中标供应商名称\t地址\n1\t报价：368000（元）\t{FIRM}\t东街1号", 368_000),
        (f"序号\n供应商名称\n供应商地址\n成交金额\n1\n{FIRM}\n东街1号\n368,000.00元", 368_000),
        (f"投标人名称\t投标报价（万元）\t排名\n{OTHER_FIRM}\t39\t2\n{FIRM}\t36.8\t1", 368_000),
        (
            f"名次\t第一中标候选人\t第二中标候选人\n单位名称\t{FIRM}\t{OTHER_FIRM}\n投标报价（元）\t368000\t390000",
            368_000,
        ),
        (
            f"第一中标候选人：{FIRM}，投标报价：叁拾陆万捌仟元整\n第二中标候选人：{OTHER_FIRM}，投标报价：39万元",
            368_000,
        ),
        (f"招标人信息\n单位名称\n青川中学\n中标人信息\n单位名称\n{FIRM}\n中标金额\n368000元", 368_000),
        (f"经评审，确定{FIRM}为成交供应商，成交金额为36.8万元。", 368_000),
        (f"中标人：{FIRM}\n中标金额：下浮5%\n代理服务费金额：5000元", None),
        (f"第一中标候选人：{FIRM}\n第二中标候选人：{OTHER_FIRM}，投标报价：39万元", None),
    ],
)
def test_first_winner_is_read_with_its_own_amount(text, award):
    values = read(AWARD, text).values

    assert (values.get("winner"), values.get("award")) == (FIRM, award)


@pytest.mark.parametrize(
    ("title", "text", "kind"),
    [
        ("食堂改造工程竞争性磋商公告（二次）", "", "tender"),
        ("关于采购打印机的询价函", "", "tender"),
        (
            "食堂改造工程",
            "招标编号：A-2024-17\n招标人：青川中学\n投标人应具备三级资质。\n投标截止时间：2024年3月27日9时30分",
            "tender",
        ),
        ("食堂改造工程中标候选人公示", "", "award"),
        ("食堂改造工程招标延期公告", "", "correction"),
        ("食堂改造工程废标公告", "", "other"),
        ("关于印发《政府采购信息发布管理办法》的通知", "采购人、代理机构和供应商应当遵守本办法。", "policy"),
        ("关于规范中标结果公示工作的通知", BODY, "policy"),
        ("青川县茶园管理办法（试行）", "第一条 为加强管理，制定本办法。", "policy"),
        ("青川县茶园巡查制度", "第一条 为加强管理，制定本制度。\n第二条 每季度巡查一次。", "policy"),
        ("《青川县茶园管理办法》政策解读", "一、出台背景", "other"),
        ("县政府出台茶园管理办法", "近日，县政府印发《茶园管理办法》（青政〔2024〕12号）。", "other"),
        ("优秀教师评选结果公示", "现将名单公示如下。", "other"),
    ],
)
def test_kind(title, text, kind):
    assert read(title, text).kind == kind


def test_news_has_no_facts_of_the_documents_and_projects_that_it_names():
    facts = read(
        "我校课题获立项", "近日，省教育厅发文（青教科〔2024〕3号）。\n项目编号：JA2024017\n青川学院\n2024年3月1日"
    )

    assert facts.values == {"kind": "other"}
    assert [number[:2] for number in facts.numbers] == [("cites", "青教科〔2024〕3号")]


def test_index_card_beside_the_text_is_read():
    card = "<table><tr><td>发文机关：<td>青川县人民政府<td>成文日期：<td>2024年03月01日"
    card += "<tr><td>文　　号：<td>青政〔2024〕12号</table>"
    text = (
        f"<div><h1>{RULES}</h1>{'<p>为加强茶园管理，保护生态环境，各乡镇要逐块登记茶园，并按季度核查。</p>' * 8}</div>"
    )

    assert read_facts(extract(card + text)).values == {
        "kind": "policy",
        "doc_number": "青政〔2024〕12号",
        "issuer": "青川县人民政府",
        "issued_on": "2024-03-01",
    }


def test_passage_is_the_text_as_written():
    facts = read(
        TENDER, f"一、概况\n招 标 人：\n青川中学\n{'说明。' * 90}本项目预算为37.5万元，不得超出。{'说明。' * 90}"
    )

    assert facts.found["purchaser"].passage == "招 标 人： 青川中学"
    assert facts.found["budget"].passage == "本项目预算为37.5万元，不得超出。"


@pytest.mark.parametrize(
    ("title", "text", "roles"),
    [
        (
            RULES,
            "根据青政〔2020〕3号和《条例》（国务院令第7号）制定。",
            {"青政〔2020〕3号": "cites", "国务院令第7号": "cites"},
        ),
        (RULES, "本通知自即日起施行，《旧办法》（青政[2020]第03号）同时废止。", {"青政〔2020〕3号": "repeals"}),
        (
            RULES,
            "根据《规定》（青政〔2019〕1号），决定废止《旧办法》（青政〔2020〕3号）。",
            {"青政〔2019〕1号": "cites", "青政〔2020〕3号": "repeals"},
        ),
        (RULES, "《旧办法》（青政〔2020〕3号）第五条同时废止。", {"青政〔2020〕3号": "cites"}),
        (RULES, "《旧办法》（青政〔2020〕3号）继续执行，不予废止。", {"青政〔2020〕3号": "cites"}),
        (
            "关于公布文件清理结果的决定",
            "一、废止的文件\n1.旧办法（青政〔2020〕3号）\n二、继续有效的文件\n1.规定（青政〔2019〕1号）",
            {"青政〔2020〕3号": "repeals", "青政〔2019〕1号": "cites"},
        ),
    ],
)
def test_cited_and_repealed_documents_are_told_apart(title, text, roles):
    assert {number.key: number.role for number in read(title, f"{BODY}\n{text}").numbers} == roles


def test_file_gives_only_what_the_page_leaves_to_it():
    file = File("公告.pdf", "项目编号：QC2024017\n预算金额：40万元\n投标截止时间：2024年3月27日")
    page = Page(title=TENDER, text="预算金额：37.5万元。其余详见附件。")
    facts = read_facts(page, [file])

    assert (facts.found["budget"].value, facts.found["budget"].file) == (375_000, None)
    assert (facts.found["deadline"].value, facts.found["deadline"].file) == ("2024-03-27", "公告.pdf")
    assert with_files(facts, page, []) == read_facts(page)


@pytest.mark.parametrize(
    ("title", "text", "attached"),
    [
        (TENDER, "项目编号：QC2024017，详见附件。", "项目编号：QC2023001\n预算金额：40万元"),
        ("关于转发省茶园办法的通知", "详见附件。", f"省政〔2020〕3号\n{BODY}\n省人民政府\n2020年1月2日"),
        (
            RULES,
            f"{BODY}\n请一并执行所附的文件。",
            f"省政〔2020〕3号\n关于印发林地办法的通知\n{BODY}\n省人民政府\n2020年1月2日",
        ),
    ],
)
def test_file_that_is_another_notice_gives_nothing(title, text, attached):
    assert read(title, text, [File("附件.pdf", attached)]).values == read(title, text).values


def test_document_that_is_only_attached_is_read():
    attached = f"青川县农业局文件\n青农〔2024〕12号\n关于加强茶园\n管理的通知\n{BODY}\n青川县农业局\n2024年3月1日"

    assert read(RULES, "详见附件。", [File("通知.pdf", attached)]).values["doc_number"] == "青农〔2024〕12号"


@given(st.integers(1, 10**11))
def test_any_sum_in_capitals_is_read(yuan):
    def words(number):
        for size, unit in ((10**8, "亿"), (10**4, "万"), (1000, "仟"), (100, "佰"), (10, "拾")):
            if number >= size:
                high, low = divmod(number, size)
                return words(high) + unit + ("零" * (low < size // 10) + words(low) if low else "")
        return "零壹贰叁肆伍陆柒捌玖"[number]

    assert amount(f"人民币{words(yuan)}元整") == yuan


_PIECES = [
    *(
        "项目编号",
        "预算金额",
        "中标供应商",
        "中标金额",
        "第一名",
        "投标截止时间",
        "采购人",
        "更正为",
        "排名",
        "废止",
        "至",
        "号",
    ),
    *(
        "：",
        "\t",
        "\n",
        " ",
        "（",
        "）",
        "2024年3月27日",
        "13月40日",
        "99时",
        "0",
        "1",
        "万元",
        FIRM,
        "青政〔2024〕1号",
        "²",
        "〇",
    ),
]


@settings(max_examples=300)
@given(
    st.sampled_from([TENDER, AWARD, CORRECTION, "关于废止申报办法的通知"]),
    st.lists(st.sampled_from(_PIECES), max_size=30),
)
def test_any_jumble_is_read_without_an_error(title, pieces):
    assert read(title, "".join(pieces), [File("附件", "".join(reversed(pieces)))]).kind
