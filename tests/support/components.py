"""Scrapy components that tests add to a real crawl."""

import socket


class StubDns:
    """Answers all DNS look-ups from STUB_DNS: each name's list in turn, then its last. Other names do not exist."""

    @classmethod
    def from_crawler(cls, crawler):
        answers, real = crawler.settings.getdict("STUB_DNS"), socket.getaddrinfo

        def look_up(host, *arguments, **options):
            if host in answers:
                host = answers[host].pop(0) if len(answers[host]) > 1 else answers[host][0]
            socket.inet_aton(host)  # an OSError for any other name
            return real(host, *arguments, **options)

        socket.getaddrinfo = look_up
        return cls()
