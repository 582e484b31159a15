"""The spiders: thin adapters between Scrapy and the rest."""
