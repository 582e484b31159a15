"""Watching columns of notices: setting them up, seeing what changed, and sending digests."""
