"""When and how hard to fire, whichever gun aims."""
