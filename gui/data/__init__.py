"""The Data tab: the table, how it was read, and what is wrong with it."""
