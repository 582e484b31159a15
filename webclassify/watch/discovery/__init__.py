"""From a home page to the site's columns: which links to try, which pages are lists, and which suit a subject."""
