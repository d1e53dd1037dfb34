"""What runs a network: torch, or onnxruntime for an export."""
