"""Where battles are kept."""
