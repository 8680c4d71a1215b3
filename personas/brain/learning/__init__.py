"""The algorithms by which guns and movers foresee the enemy. None has genes of its own."""
