"""The public Python functions, which `samr_platform` exports and the file commands wrap."""
