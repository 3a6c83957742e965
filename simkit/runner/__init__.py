"""From named strategies to finished games on disk: entries, schedule, workers and storage."""
