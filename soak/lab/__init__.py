"""Tools for measuring a change: closed-loop A/B tests, and the open-loop ruler for guns."""
