"""What all reports share: documents, charts, wording and progress. Users' text stays text."""
