"""Each page's way from its text to its row: dedup, segment, vectorise, label, judge, store."""
