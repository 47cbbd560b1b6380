"""The window. It shows what the engine computes, and does no k-NN arithmetic of its own."""
