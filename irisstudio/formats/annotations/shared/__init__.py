"""What the formats share: their protocol in `base.py`, and the geometry and labels that they convert."""
