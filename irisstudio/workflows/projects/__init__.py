"""Making projects, keeping them with their images, and moving annotations in and out."""
