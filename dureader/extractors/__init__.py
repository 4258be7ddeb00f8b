"""What picks spans from whole documents by itself: a span network, or a baseline."""
