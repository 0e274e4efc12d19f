"""Projections and files."""
