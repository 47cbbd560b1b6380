"""Results as text: for the commands, and for files to share. User text stays text in each."""
