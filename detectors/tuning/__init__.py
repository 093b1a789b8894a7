"""From scores to decisions: thresholds, cases, what verdicts teach, and how well it all works."""
