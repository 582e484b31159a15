"""The crawl core that all spiders share: the session, the scheduler, and the way to the network."""
