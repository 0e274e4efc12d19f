"""Uploads, and the downloads that other programs open."""
