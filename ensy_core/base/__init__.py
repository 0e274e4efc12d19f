"""What every layer uses: refusals, progress, settings, packing and the disk cache."""
