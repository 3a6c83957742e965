"""From what users type after --game and -s, to games and entrants."""
