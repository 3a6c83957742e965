"""`simkit impact`: what a seat loses if it may not take an option, and what a card should cost."""
