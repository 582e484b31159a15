"""Work that runs unattended: background jobs, tasks, their scheduler and scrapyd nodes."""
