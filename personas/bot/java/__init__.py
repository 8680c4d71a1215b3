"""Exports that stand alone: the brain as Java source, with an adapter for each game."""
