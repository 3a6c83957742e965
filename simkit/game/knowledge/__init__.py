"""Follows what each seat knows of the cards, and invents the rest for a sample.

It is the same machine code for every game, in both modes, and is compiled only if some player
looks ahead or learns. Games reach it through `requests`.
"""
