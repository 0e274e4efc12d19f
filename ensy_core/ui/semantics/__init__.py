"""The Semantic Axes and Features pages."""
