"""Exact nearest-neighbor search.

A method only proposes candidates: a set sure to hold the nearest points and all that tie with
them. `ranking` turns any method's candidates into the same `Neighbors`.
"""

from engine.search.index import Index

__all__ = ["Index"]
