"""`simkit tournament`: round robins."""
