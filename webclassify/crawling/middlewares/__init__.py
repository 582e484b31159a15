"""Downloader middlewares. They hold with any scheduler."""
