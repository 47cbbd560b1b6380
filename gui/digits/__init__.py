"""The Digits tab: the canvas, and the images that vote on a drawing."""
