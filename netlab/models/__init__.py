"""Statistical models of ties and attributes, under one formula language."""
