"""What is on screen: one typed view a page, read from the address and written back to it."""
