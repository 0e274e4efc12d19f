"""Words, axes and features."""
