"""Pictures of recordings, models and results."""
