"""The least that an exported model can take to start: import onnxruntime, and load the encoder's graph."""

import sys

import onnxruntime

if __name__ == "__main__":
    onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
