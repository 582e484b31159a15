"""What the topic is, how near to it a page lies, and which link to follow next."""
