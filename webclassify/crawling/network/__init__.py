"""Which addresses a crawl may reach, held at the moment of connecting. Nothing here needs Scrapy."""
