"""What is open and what follows from it. Views read it and ask it for changes."""
