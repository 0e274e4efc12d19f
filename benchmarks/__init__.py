"""Each module here measures one area: its `run()` yields rows, and `python -m benchmarks` prints them."""
