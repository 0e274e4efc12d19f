"""What visitors bring: reading it, keeping it for their browser, and naming it in an address."""
