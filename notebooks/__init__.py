"""The worked edition of each lesson."""
