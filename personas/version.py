"""What makes two battles comparable."""

# Raise this, and pin the new digest, whenever battles would come out differently.
BEHAVIOUR_VERSION = 1
GOLDEN_DIGEST = "1c6d736e65a09359"
