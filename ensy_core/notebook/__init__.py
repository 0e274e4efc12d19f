"""What the Python API adds for a notebook: arrays and DataFrames in, and progress bars."""
