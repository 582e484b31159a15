"""Serve the site that the walk-throughs crawl: the demo's news, and a column of notices. All of it is invented.

    python docs/practice_site.py [--later] [--port 8800]

With --later, one notice has been added, one edited and one withdrawn.
"""

import argparse
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from webclassify.demo.site import pages

SUBJECTS = ["茶园改造补贴", "农机购置补贴", "高标准农田建设", "家庭农场认定", "冷链仓储奖励", "乡村工匠评选"]


def framed(title: str, main: str) -> str:
    head = f'<head><meta charset="utf-8"><title>{title}_示例县农业局</title></head>'
    menu = '<nav class="menu"><a href="/">首页</a> <a href="/notices/">通知公告</a></nav>'
    return f'<!DOCTYPE html><html>{head}<body>{menu}<div id="main">{main}</div></body></html>'


def notices(later: bool) -> dict[str, str]:
    site, rows = {}, []
    for number in (6, 5, 4, 3, 1) if later else (5, 4, 3, 2, 1):
        subject, day = SUBJECTS[number - 1], f"2025-03-{number:02}"
        title = f"关于申报{subject}的通知"
        hour = 11 if later and number == 4 else 17
        text = f"<p>现将{subject}的申报事项通知如下，请各乡镇广泛宣传，认真审核。</p>"
        text += f"<p>请于3月{number + 20}日{hour}时前报送材料。</p>"
        if number == 1:
            text += '<p>附件：<a href="/notices/guide.txt">申报指南.txt</a></p>'
            site["/notices/guide.txt"] = "老茶园换种改植，每亩补助八百元。"
        site[f"/notices/{number}.html"] = framed(
            title, f'<h1>{title}</h1><div class="info">发布时间：{day}</div><div id="content">{text}</div>'
        )
        rows.append(f'<li><a href="/notices/{number}.html">{title}</a><span>{day}</span></li>')
    pager = '<a href="/notices/page2.html">下一页</a>'
    site["/notices/"] = framed("通知公告", f'<ul class="list">{"".join(rows[:3])}</ul>{pager}')
    site["/notices/page2.html"] = framed("通知公告", f'<ul class="list">{"".join(rows[3:])}</ul>')
    return site


def serve(port: int, later: bool) -> None:
    news = {path: html.replace("</nav>", ' <a href="/notices/">通知公告</a></nav>') for path, html in pages().items()}
    site = news | notices(later)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200 if self.path in site else 404)
            self.send_header("Content-Type", "text/plain" if self.path.endswith(".txt") else "text/html")
            self.end_headers()
            self.wfile.write(site.get(self.path, "").encode())

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server, suppress(KeyboardInterrupt):
        print(f"Serving http://127.0.0.1:{server.server_port}/ until Ctrl-C", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--later", action="store_true")
    parser.add_argument("--port", type=int, default=8800)
    serve(**vars(parser.parse_args()))
