"""Models of social influence on an actor attribute."""
