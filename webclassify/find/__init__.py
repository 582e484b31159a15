"""Finding pages on a topic: the topic, its crawl's arguments, and how well the crawl did."""
