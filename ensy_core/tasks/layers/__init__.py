"""Inside the layers."""
