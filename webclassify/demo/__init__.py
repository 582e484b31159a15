"""A small news site to try the crawler on. Its articles are model-written fiction."""
