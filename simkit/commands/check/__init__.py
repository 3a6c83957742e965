"""`simkit check`: is a strategy or a game sound?"""
