"""Course tooling: answer checks, lesson editions, exports and the `netlab` command."""
