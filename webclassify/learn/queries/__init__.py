"""What Learn keeps in the database: a site's pages, and what was found in them."""
