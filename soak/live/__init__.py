"""Battles for people to watch: replays, and live runs in real time."""
