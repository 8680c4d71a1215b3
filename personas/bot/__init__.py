"""A persona as a Tank Royale bot. Importing this package alone loads neither the brain nor the official API."""

# The official server's `behaviorVersion` for the rules that the arena plays and the brain predicts with.
SERVER_BEHAVIOR_VERSION = 1
DEFAULT_SERVER_URL = "ws://localhost:7654"
