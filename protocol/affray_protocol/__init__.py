"""What Affray's server and its clients say to each other."""
