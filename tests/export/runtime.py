import pytest


def onnx_session(path):
    """The test is skipped on the machines for which ONNX Runtime has no wheel."""
    return pytest.importorskip("onnxruntime").InferenceSession(path)
