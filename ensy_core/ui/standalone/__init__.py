"""A view away from the app: as one HTML file, and from the requests in a script."""
