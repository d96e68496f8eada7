"""Users' X, y and groups, and the splits and numbers that are made of them."""
