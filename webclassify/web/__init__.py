"""The web UI: a thin front over ``actions``, with no build step and nothing loaded from elsewhere."""
