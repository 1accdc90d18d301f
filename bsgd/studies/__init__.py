"""The machinery of the book's own experiments, which go beyond the papers."""
