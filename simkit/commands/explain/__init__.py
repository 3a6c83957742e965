"""`simkit explain`: where does a strategy lose its points?"""
