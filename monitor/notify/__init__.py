"""Alert delivery from the outbox."""
