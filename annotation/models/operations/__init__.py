"""Jobs, health and backups."""
