"""The archive: its SQLite store, promotion, epochs, HTTP API and client."""
