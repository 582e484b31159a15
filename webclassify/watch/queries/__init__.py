"""What Watch keeps in the database: listed rows, notices' versions, changes and the columns' health."""
