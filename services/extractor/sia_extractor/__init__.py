"""Decodes images and computes their descriptors and regions."""

import os

# ONNX Runtime and the Hugging Face client report usage to their makers unless these are set
# before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
