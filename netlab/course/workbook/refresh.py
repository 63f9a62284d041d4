"""Execute a worked lesson, and store its outputs in the normalised form that is committed."""

import base64
import io
from pathlib import Path

import numpy as np
from nbformat import NotebookNode
from PIL import Image

from netlab.course.execution import execute_notebook
from netlab.course.files import write_file
from netlab.course.workbook.editions import make_student_edition
from netlab.course.workbook.nbgrader_metadata import add_nbgrader_metadata
from netlab.course.workbook.serialization import parse_notebook, serialize_notebook
from netlab.errors import NetlabError
from netlab.explore.snapshots import WIDGET_VIEW_MIME_TYPE

PALETTE_SIZE = 256
# Per channel, out of 255. It covers differences in rounding between processors, and in quantization.
COLOUR_TOLERANCE = 12
# An image that JupyterLab saved is not quantized, so it exceeds this ratio and is replaced.
MAX_STORED_SIZE_RATIO = 1.2


def refresh_notebook(path: Path) -> None:
    """Execute the notebook at `path` with strict checks. If a cell fails, the file is unchanged."""
    original_content = path.read_bytes()
    notebook = parse_notebook(original_content, path.name)
    add_nbgrader_metadata(notebook)
    make_student_edition(notebook)  # Raises before the execution if a check cannot be encoded.
    stored_images = {cell.id: _get_images(cell) for cell in notebook.cells}
    with execute_notebook(notebook, path.parent, NETLAB_STRICT="1", TQDM_DISABLE="1"):
        notebook.metadata.pop("widgets", None)
        notebook.metadata["language_info"] = {"name": "python"}
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        for data in (output.data for output in cell.get("outputs", []) if "data" in output):
            # Without a kernel, a widget view renders as an error and hides its static snapshot.
            data.pop(WIDGET_VIEW_MIME_TYPE, None)
            if "image/png" in data:
                new_image = _quantize_image(data["image/png"])
                data["image/png"] = next(
                    (
                        image
                        for image in stored_images[cell.id]
                        if _can_reuse_image(image, new_image)
                    ),
                    new_image,
                )
    if path.read_bytes() != original_content:
        raise NetlabError(
            f"{path} was modified during execution, so it was not overwritten. "
            "Run `netlab refresh` on it again."
        )
    write_file(path, serialize_notebook(notebook))


def _get_images(cell: NotebookNode) -> list[str]:
    images = (output.get("data", {}).get("image/png") for output in cell.get("outputs", []))
    return [image for image in images if image]


def _decode_image(encoded_data: str) -> Image.Image:
    return Image.open(io.BytesIO(base64.b64decode(encoded_data))).convert("RGB")


def _quantize_image(encoded_data: str) -> str:
    image = _decode_image(encoded_data).quantize(
        PALETTE_SIZE, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE
    )
    buffer = io.BytesIO()
    image.save(buffer, "png", optimize=True)
    return base64.b64encode(buffer.getvalue()).decode()


def _can_reuse_image(stored_image: str, new_image: str) -> bool:
    stored_pixels = np.asarray(_decode_image(stored_image), dtype=int)
    new_pixels = np.asarray(_decode_image(new_image), dtype=int)
    return (
        len(stored_image) < MAX_STORED_SIZE_RATIO * len(new_image)
        and stored_pixels.shape == new_pixels.shape
        and np.abs(stored_pixels - new_pixels).max() <= COLOUR_TOLERANCE
    )
