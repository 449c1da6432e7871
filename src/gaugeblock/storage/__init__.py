"""Where bytes live: folders, archives and compressed files, and how files are written safely."""
