"""A document's records as rows of a table: a column a role, and beside it what a spreadsheet can sort and sum."""

import re

PLACE_COLUMNS = ("score", "anchor_start", "anchor_end", "page", "checked")
DERIVED = re.compile(r"(.+) \((amount|unit|currency|date|id)\)")
