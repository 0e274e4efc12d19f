"""Neighbours, projections and their quality: arrays in, arrays out."""
