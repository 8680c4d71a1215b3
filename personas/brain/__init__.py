"""The brain: its state and this turn's senses in, an intent out."""
