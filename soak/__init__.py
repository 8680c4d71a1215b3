"""What runs battles: the arena, the panel, breeding, audits and the lab."""
