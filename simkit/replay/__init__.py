"""Single games: transcripts, reviews, replay pages, tables of decisions and terminal play."""
