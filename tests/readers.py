"""Other tools' readers of what SIA exports."""

import io
import json
import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from python_calamine import CalamineWorkbook

from tests import needs


def in_datumaro(document, folder):
    """Each item's shapes with their labels, read as CVAT reads a COCO file."""
    for name in ("annotations", "images"):
        (folder / name).mkdir(exist_ok=True)
    (path := folder / "annotations/instances_default.json").write_bytes(document)
    dataset = _datumaro().Dataset.import_from(str(path), "coco_instances")
    labels = dataset.categories()[_datumaro().AnnotationType.label]
    return {
        item.id: [(labels[shape.label].name, shape) for shape in item.annotations]
        for item in dataset
    }


def in_label_studio(document, config):
    """The tasks, once they have passed the checks that Label Studio makes on import."""
    interface = _reader("label_studio_sdk.label_interface").LabelInterface(config.decode())
    interface.validate()
    tasks = json.loads(document)
    for task in tasks:
        assert interface.validate_task({"data": task["data"]})
        [prediction] = task["predictions"]
        errors = interface.validate_prediction(prediction, return_errors=True)
        assert not errors, errors
    return tasks


def in_calamine(document):
    """Each sheet's rows, by heading."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(document))
    sheets = {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }
    return {
        name: [dict(zip(headings, row, strict=True)) for row in rows]
        for name, (headings, *rows) in sheets.items()
    }


@cache
def _datumaro():
    if find_spec("pandas"):
        return _reader("datumaro")
    # It looks for pandas on import, but uses it only for tables. Were pandas installed,
    # scikit-learn would load it in every ranker that the tests start.
    with TemporaryDirectory() as folder:
        Path(folder, "pandas.py").touch()
        sys.path.append(folder)
        try:
            return _reader("datumaro")
        finally:
            sys.path.remove(folder)
            sys.modules.pop("pandas", None)


def _reader(module):
    if not find_spec(package := module.partition(".")[0]):
        needs.missing(f"{package}, of the dependency group `readers`")
    return import_module(module)
