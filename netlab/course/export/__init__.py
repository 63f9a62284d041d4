"""Export of the lessons as a book or as slides."""
