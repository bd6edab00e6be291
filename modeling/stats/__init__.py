"""Statistics of blind votes."""
