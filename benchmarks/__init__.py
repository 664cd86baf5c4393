import sia_extractor  # noqa: F401 - turns telemetry off before a peer imports ONNX Runtime
