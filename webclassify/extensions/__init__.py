"""Scrapy extensions that accompany a run from its start to its end."""
