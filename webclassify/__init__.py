"""Find, watch and classify Chinese web pages, into SQL."""

__version__ = "0.1.0"
