"""Small neural networks. Running them takes only OpenCV; the other modules need the `train` extra."""
