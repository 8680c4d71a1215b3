"""One bot against many styles: how it scores, its even match, where it is weak, and what has changed."""
