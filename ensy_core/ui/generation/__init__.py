"""The controls, requests and texts of Vector Field, Sankey and Thought Sphere."""
