"""What a persona is and how it thinks."""
