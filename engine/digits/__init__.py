"""Reads a handwritten digit by a vote among the reference images nearest to it."""
