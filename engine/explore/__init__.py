"""What the Explore tab shows: the test point, the plane it lies on, and the map behind it."""
