"""Knowing where the enemy and its bullets are."""
