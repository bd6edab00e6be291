"""Uploads, venues and reviews."""
