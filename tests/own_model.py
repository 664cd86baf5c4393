"""A tiny ONNX model, as an operator would supply one: the mean level of each channel, and more."""

import onnx

DESCRIPTION = "size = 8\nmean = [0, 0, 0]\ndeviation = [1, 1, 1]\n"


def write(
    folder,
    name="tint",
    description=DESCRIPTION,
    *,
    shape="N, 3, 8, 8",
    axes="2, 3",
    outputs=("means",),
):
    folder.mkdir(parents=True, exist_ok=True)
    text = f"""
        <ir_version: 9, opset_import: ["": 17]>
        tint (float[{shape}] image) => ({", ".join(f"float[] {each}" for each in outputs)}) {{
            means = ReduceMean <axes = [{axes}]> (image)
            logs = Log (means)
            pixels = Identity (image)
        }}
    """
    onnx.save(onnx.parser.parse_model(text), folder / f"{name}.onnx")
    (folder / f"{name}.toml").write_text(description)
