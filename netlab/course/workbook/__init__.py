"""Lesson editions, hand-outs and progress reports."""
