"""The Explore tab: the plot, the test point and its neighbors."""
