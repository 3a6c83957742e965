"""Numbers for people: sentences, tables, plots and pages. Users' text stays text in all."""
