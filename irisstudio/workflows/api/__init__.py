"""What the Python API adds to the workflows: checked arguments, `jobs=` and `progress=`, and notebook display."""
