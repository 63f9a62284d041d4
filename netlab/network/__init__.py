"""Networks as labelled sparse arrays: input conversion, validation and transforms."""
