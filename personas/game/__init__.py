"""The game: the arena, battles in it, what is measured of them, and the official protocol and recordings."""
