"""The nodes of a compiled formula."""
