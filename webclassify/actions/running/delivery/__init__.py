"""The forms in which a digest goes out: a spreadsheet, an Atom feed, and messages to webhooks."""
