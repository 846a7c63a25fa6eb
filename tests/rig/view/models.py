"""A small van in glTF: a textured box with a pane of glass on top, and four named wheels."""

import json
import struct

import numpy as np
import trimesh
from PIL import Image


def van():
    """Returns its JSON and its buffer. It is 8 long, and faces along z, as glTF's models should."""
    tree = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"name": "Van", "children": [1, 2, 3, 4, 5, 6], "translation": [50, 7, -3]},
            {"name": "Shell", "mesh": 0, "scale": [3, 2, 8], "translation": [0, 1.5, 0]},
            {"name": "Pane", "mesh": 1, "translation": [0, 3, 3]},
            *(
                {
                    "name": f"Wheel{axle}{side}",
                    "mesh": 2,
                    "translation": [x, 0.6, z],
                    "rotation": [0, 0.5**0.5, 0, 0.5**0.5],
                }
                for axle, z in (("Front", 2.5), ("Rear", -2.5))
                for side, x in (("L", 1.5), ("R", -1.5))
            ),
        ],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}},
            {"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 0.3]}},
            {"pbrMetallicRoughness": {"baseColorFactor": [0.2, 0.2, 0.2, 1]}},
        ],
        "textures": [{"source": 0}],
        "images": [{"uri": "paint%20job.png"}],
        "meshes": [],
        "accessors": [],
        "bufferViews": [],
    }
    data = b""
    shapes = trimesh.creation.box(), trimesh.creation.box(), trimesh.creation.cylinder(0.6, 0.4)
    for material, shape in enumerate(shapes):
        corners, attributes = shape.triangles.reshape(-1, 3), {}
        uv = 0.5 - 0.9 * corners[:, [2, 1]]  # so the image's top is the van's
        for name, values in (("POSITION", corners), ("TEXCOORD_0", uv)):
            attributes[name], raw = len(tree["accessors"]), values.astype("<f4").tobytes()
            kind = {"componentType": 5126, "type": f"VEC{values.shape[1]}", "count": len(values)}
            tree["accessors"].append({"bufferView": attributes[name], **kind})
            tree["bufferViews"].append(
                {"buffer": 0, "byteOffset": len(data), "byteLength": len(raw)}
            )
            data += raw
        tree["meshes"].append({"primitives": [{"attributes": attributes, "material": material}]})
    return tree | {"buffers": [{"uri": "van.bin", "byteLength": len(data)}]}, data


def write_model(path, change=lambda tree: None):
    """Writes the van, whose upper half is blue and whose lower half is yellow."""
    tree, data = van()
    path.parent.mkdir(exist_ok=True)
    halves = np.array([[(0, 0, 255)], [(255, 255, 0)]], np.uint8).repeat(8, 0).repeat(8, 1)
    Image.fromarray(halves).save(path.with_name("paint job.png"))
    path.with_name("van.bin").write_bytes(data)
    if path.suffix == ".glb":
        del tree["buffers"][0]["uri"]
    change(tree)
    text = json.dumps(tree).encode()
    if path.suffix == ".glb":
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
        text = head + text + struct.pack("<I4s", len(data), b"BIN") + data
    path.write_bytes(text)
    return path
