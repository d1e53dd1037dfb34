"""The user's term lists: finding their names in text, and linking entities to them."""
