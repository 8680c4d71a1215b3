"""`personas tune`: the tuner on one bot's knobs or one persona's genes, and a fresh test of what it found."""
