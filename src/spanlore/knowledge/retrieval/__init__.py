"""From unsure spans to queries to passages, for any method that reads them."""
