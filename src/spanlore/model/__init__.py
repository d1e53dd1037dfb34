"""Where a method and its stages are wired, stored and opened."""
