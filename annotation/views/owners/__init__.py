"""Findings, owners' links, follow-up, digests and the group's page."""
