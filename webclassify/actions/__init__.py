"""Each thing a user can ask for, written once for the command line, the spiders and the web UI."""
