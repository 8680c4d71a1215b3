"""What makes two battles comparable."""

# Raise this, and pin the new digest, whenever battles would come out differently.
BEHAVIOUR_VERSION = 4
GOLDEN_DIGEST = "c7783d4be94fc89a"
