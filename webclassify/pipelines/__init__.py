"""Each page's way from its text to its row: dedup, segment, vectorise, label, judge, media, store.

``ClassifyPipeline`` is for the items of any Scrapy project.
"""

from webclassify.pipelines.classify import ClassifyPipeline

__all__ = ["ClassifyPipeline"]
