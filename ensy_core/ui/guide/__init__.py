"""The Guide page: lessons that open exact views, a glossary, the formulas and the limits."""
