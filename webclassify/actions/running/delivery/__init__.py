"""The forms in which a digest goes out: a spreadsheet, an Atom feed, e-mail, and messages to webhooks."""
