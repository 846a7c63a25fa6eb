"""Opens a glTF file safely: within limits, and with nothing from outside its own folder."""

import contextlib
import json
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from rig.base.errors import InputError
from rig.base.files import MEGABYTE, read_bytes

MOST_MB, MOST_TRIANGLES, MOST_PARTS, MOST_TEXTURES = 100, 500_000, 5000, 32
EXPORT_AGAIN = "Export it again as glTF 2.0."

_MOST_ELEMENTS = 40 * MOST_TRIANGLES  # of all its arrays together
_SIMPLIFY = "Simplify it, as with Blender's Decimate and Join."
_UNDERSTOOD = re.compile(r"KHR_(materials_.*|texture_transform|lights_punctual)|EXT_texture_webp")
_TRIANGLE_STRIP, _MOST_LEVELS = 5, 64


class ModelFile(NamedTuple):
    tree: dict[str, Any]  # its JSON, in which each `uri` is data or a key of `resources`
    resources: dict[str, bytes]


@contextlib.contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """Takes whatever goes wrong in following a file's own structure for damage."""
    try:
        yield
    except (
        ArithmeticError, AssertionError, AttributeError, LookupError, OSError, RuntimeError,
        SyntaxError, TypeError, ValueError, struct.error,
    ):  # fmt: skip
        raise InputError(path, "is not a glTF file, or is damaged", EXPORT_AGAIN) from None


def open_model(path: Path) -> ModelFile:
    """Reads a `.gltf` or `.glb` file, with its buffers and the images of its base colours."""
    if not path.is_file():
        raise InputError(path, "is missing, or is not a file", "Check the car's looks.model.")
    data = read_bytes(path, MOST_MB)
    with refusing_damage(path):
        text, chunk = _chunks(data) if data.startswith(b"glTF") else (data, b"")
        tree = json.loads(text, parse_constant=int)  # which refuses NaN
        _refuse_unknown(tree, path)
        _refuse_huge(tree, path)
        return ModelFile(tree, _resources(tree, chunk, path, len(data)))


def base_colour(material: dict[str, Any]) -> tuple[list[float], dict[str, Any] | None]:
    """Returns a material's linear colour and opacity, and its reference to a texture, if any."""
    if older := material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness"):
        return older.get("diffuseFactor", [1] * 4), older.get("diffuseTexture")
    usual = material.get("pbrMetallicRoughness", {})
    return usual.get("baseColorFactor", [1] * 4), usual.get("baseColorTexture")


def image_of(tree: dict[str, Any], reference: dict[str, Any]) -> int:
    texture = tree["textures"][reference["index"]]
    return int(texture.get("extensions", {}).get("EXT_texture_webp", texture)["source"])


def _chunks(data: bytes) -> tuple[bytes, bytes]:
    """Returns a binary file's JSON and its buffer."""
    length, text_length = struct.unpack_from("<II", data, 8)
    if length > len(data):
        raise ValueError("cut short")
    return data[20 : 20 + text_length], data[28 + text_length : length]


def _refuse_unknown(tree: dict[str, Any], path: Path) -> None:
    if not str(version := tree["asset"]["version"]).startswith("2"):
        raise InputError(path, f"is of glTF {version!s:.10}", EXPORT_AGAIN)
    for extension in tree.get("extensionsRequired", ()):
        if not _UNDERSTOOD.fullmatch(extension):
            hint = "Export it again without compression or instancing."
            raise InputError(path, f"needs the extension {extension:.60}", hint)


def _refuse_huge(tree: dict[str, Any], path: Path) -> None:
    """Counts what a file would unpack to, which a small one can make vast."""

    def refuse_over(limit: int, count: int, things: str) -> None:
        if count > limit:
            raise InputError(
                path, f"has {count:,} {things}, over the limit of {limit:,}", _SIMPLIFY
            )

    nodes, meshes = tree.get("nodes", []), [mesh["primitives"] for mesh in tree.get("meshes", [])]
    placed = [meshes[node["mesh"]] for node in nodes if "mesh" in node]
    counts = [abs(accessor["count"]) for accessor in tree.get("accessors", [])]
    refuse_over(MOST_PARTS, max(len(nodes), len(tree.get("materials", []))), "parts")
    for some in (meshes, placed):
        refuse_over(MOST_PARTS, sum(map(len, some)), "parts")
        triangles = vertices = 0
        for primitive in (primitive for mesh in some for primitive in mesh):
            positions = primitive["attributes"]["POSITION"]
            if "sparse" in tree["accessors"][positions]:
                raise InputError(path, "has sparse positions", "Export it again without them.")
            corners = counts[primitive.get("indices", positions)]
            triangles += corners if primitive.get("mode") == _TRIANGLE_STRIP else corners // 3
            vertices += counts[positions]
        refuse_over(MOST_TRIANGLES, triangles, "triangles")
        refuse_over(_MOST_ELEMENTS, max(vertices, sum(counts)), "values")
    viewed = sum(abs(view["byteLength"]) for view in tree.get("bufferViews", []))
    refuse_over(2 * MOST_MB * MEGABYTE, viewed, "bytes of data")
    refuse_over(MOST_TEXTURES, len(_base_images(tree)), "textures of colour")
    roots = tree["scenes"][tree.get("scene", 0)].get("nodes", []) if "scenes" in tree else []
    children = [*roots, *(child for node in nodes for child in node.get("children", []))]
    if len(set(children)) < len(children) or min(children, default=0) < 0:
        raise ValueError("its nodes are not a tree")
    level, levels = roots, 0
    while level:
        level, levels = [one for at in level for one in nodes[at].get("children", [])], levels + 1
    refuse_over(_MOST_LEVELS, levels, "levels of parts within parts")
    if not (placed and roots):
        raise InputError(path, "has nothing to draw", "Export it again with its meshes.")


def _base_images(tree: dict[str, Any]) -> set[int]:
    references = (base_colour(material)[1] for material in tree.get("materials", []))
    return {image_of(tree, reference) for reference in references if reference}


def _resources(tree: dict[str, Any], chunk: bytes, path: Path, size: int) -> dict[str, bytes]:
    resources, wanted = {"": chunk}, _base_images(tree)
    images = tree.get("images", [])
    for number, image in enumerate(images):
        if number not in wanted:
            image.clear()
    for buffer in tree.get("buffers", []):
        buffer.setdefault("uri", "")
    for entry in (*tree.get("buffers", []), *images):
        if (uri := entry.get("uri", "")) and not uri.startswith("data:"):
            file = _within_folder(uri, path)
            entry["uri"] = key = str(file).encode().hex()  # which cannot be taken for data
            if key not in resources:
                size += file.stat().st_size
                if size > MOST_MB * MEGABYTE:
                    problem = f"is over the limit of {MOST_MB} MB with the files that it names"
                    raise InputError(path, problem, "Make its textures smaller.")
                resources[key] = read_bytes(file, MOST_MB)
    return resources


def _within_folder(uri: str, path: Path) -> Path:
    name, folder = unquote(uri).replace("\\", "/"), path.resolve().parent
    is_relative = not re.match(r"/|[A-Za-z][A-Za-z0-9+.-]*:", name)
    if not (is_relative and (file := (folder / name).resolve()).is_relative_to(folder)):
        hint = "Export it as one .glb file, or keep its files beside it."
        raise InputError(path, f"names '{uri:.80}', which is outside its folder", hint)
    if not file.is_file():
        raise InputError(path, f"names '{uri:.80}', which is missing", "Put that file beside it.")
    return file
