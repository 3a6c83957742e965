"""Cards: the designer's table, its kinds as objects, and the piles and fields that hold them."""
