"""Battles of more than two bots."""
