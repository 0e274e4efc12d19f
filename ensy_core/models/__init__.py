"""Language models: the menu, the hub, tokenizers and all that differs between architectures."""
