"""From a Paddle graph to ONNX."""
