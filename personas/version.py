"""What makes two battles comparable."""

# Raise this, and pin the new digest, whenever battles would come out differently.
BEHAVIOUR_VERSION = 2
GOLDEN_DIGEST = "9f3149fb530ea219"
