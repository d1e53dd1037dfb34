"""Documents in, documents out: what follows a prediction."""
