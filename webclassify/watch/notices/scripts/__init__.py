"""Running a page's scripts with no network, to see what they draw and where they would go. Begin at ``tab``."""
