"""`simkit balance`: which variant of the rules is fairer, rewards skill more, and swings more?"""
