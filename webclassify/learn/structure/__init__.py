"""The shape of a site: its tree, and its families of pages."""
