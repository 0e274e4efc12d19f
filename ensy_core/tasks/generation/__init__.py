"""What a model may say next."""
