"""Inside one forward pass: the logit lens, attention and activation patching."""
