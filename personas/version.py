"""What makes two battles comparable."""

# Raise this, and pin the new digest, whenever battles would come out differently.
BEHAVIOUR_VERSION = 3
GOLDEN_DIGEST = "707e172e98cc0a33"
