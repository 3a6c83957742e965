"""What a game's author writes against: `Game`, its fields and piles, views and samples."""
