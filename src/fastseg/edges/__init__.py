"""Edge detection."""
