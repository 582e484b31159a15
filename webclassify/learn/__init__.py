"""Learning how a site is built, and extracting with it, from stored pages or saved files."""
