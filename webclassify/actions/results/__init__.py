"""Using what the crawls stored: searching, reading, exporting and reprocessing."""
