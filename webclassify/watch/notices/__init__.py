"""Notice columns: a list's rows, the way to its next page, each notice, and what changed in it."""
