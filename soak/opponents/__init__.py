"""Whom personas fight."""
