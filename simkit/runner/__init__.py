"""From a match to finished games on disk: schedules, workers and storage."""
