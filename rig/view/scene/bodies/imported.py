"""A user's own glTF model of a car: turned, scaled, given wheels, and made coarser for afar."""

import io
import json
import math
import re
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from rig.base.errors import InputError, needs_extra
from rig.view.scene.bodies.shapes import moved
from rig.view.scene.car_parts import (
    AMOUNT,
    BRAKE_LAMP,
    COLUMNS,
    FINISH,
    JOINT,
    NORMAL,
    PAINT,
    PATTERN,
    POSITION,
    ROLE,
    UV,
    Part,
    Pattern,
    Role,
    faceted,
    patterned,
)
from rig.world.model_file import EXPORT_AGAIN, base_colour, image_of, open_model, refusing_damage
from vehicle.spec.chassis import ChassisSpec

MOST_TEXELS = 8192
_SKIN_TEXELS, _OPAQUE_FROM, _GLASS_OPACITY = 1024, 0.9, 0.45
_FROM_GLTF = np.array([(0, 0, 1), (1, 0, 0), (0, 1, 0)])  # whose z is ahead, and whose y is up
_WHEEL = re.compile(r"wheel|(?<![a-z])(t[iy]re|rim)s?(?![a-z])")
_FIXED = re.compile(r"steer|spare|arch|well|house|base|fly|call?ip|pad")
_BRAKE_LAMP = re.compile(r"brake.?l(ight|amp)")
_FRONT = re.compile(r"front|(?<![a-z])(f[lr]|lf|rf)(?![a-z])")


class CarModel(NamedTuple):
    vertices: Part
    skins: NDArray[np.uint8]


def read_model(path: Path, chassis: ChassisSpec, turn_rad: float) -> CarModel:
    """Reads a model, and fits it to a car's length. `turn_rad` turns it further, to the left."""
    tree, resources = open_model(path)
    with needs_extra("gltf", "A car's own model"):
        import trimesh
    with refusing_damage(path), warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        materials = _Materials(tree, path)
        text = io.BytesIO(json.dumps(tree).encode())
        scene: Any = trimesh.load(text, "gltf", resources, force="scene", process=False)
        parts, parents = [], scene.graph.transforms.parents
        lineages = {node: _lineage(node, parents) for node in scene.graph.nodes_geometry}
        whole_car = set.intersection(*map(set, lineages.values()), set(parents))
        for node, lineage in lineages.items():
            matrix, name = scene.graph[node]
            if isinstance(mesh := scene.geometry[name], trimesh.Trimesh):
                parts.append(materials.dress(_placed(mesh, matrix), mesh))
                parts[-1][:, ROLE] = _role(
                    [one for one in (name, *lineage) if one not in whole_car]
                )
        vertices = np.concatenate(_without_backdrop(parts))
        _fit(vertices, chassis, turn_rad)
        _find_hubs(vertices)
        if not np.isfinite(vertices).all():
            raise ValueError("it has no size, or a number that is none")
        if np.ptp(vertices[:, 2]) > 1.2 * chassis.length_m:
            raise InputError(path, "is taller than it is long", "Export the car alone, with +Y up.")
        return CarModel(vertices, materials.skins())


def within_budget(vertices: Part, triangles: int) -> Part:
    """Returns a likeness of no more than that many triangles."""
    cell_m = float(np.ptp(vertices[:, 0])) / math.sqrt(triangles)
    while len(vertices) > 3 * triangles:
        vertices, cell_m = _coarsened(vertices, cell_m), 1.25 * cell_m
    return vertices


def _coarsened(vertices: Part, cell_m: float) -> Part:
    """Joins all the corners in each cell of a grid, and drops the triangles that close up."""
    cells = np.floor(vertices[:, POSITION] / cell_m).astype(np.int64) @ [1 << 42, 1 << 22, 4]
    _, cell, counts = np.unique(cells + vertices[:, ROLE].astype(int), False, True, True)
    middles_m = np.column_stack([np.bincount(cell, axis) / counts for axis in vertices[:, :3].T])
    corners = cell.reshape(-1, 3)
    is_kept = (corners != corners[:, [1, 2, 0]]).all(axis=1).repeat(3)
    kept = vertices[is_kept]
    kept[:, POSITION] = middles_m[cell[is_kept]]
    return kept


def _placed(mesh: Any, matrix: NDArray[np.float64]) -> Part:
    axes, corners = _FROM_GLTF @ matrix[:3, :3], mesh.faces.ravel()
    part = np.zeros((len(corners), COLUMNS), np.float32)
    part[:, POSITION] = mesh.vertices[corners] @ axes.T + _FROM_GLTF @ matrix[:3, 3]
    if "vertex_normals" not in mesh._cache:  # the file has none, and glTF then asks for facets
        return faceted(part)
    normals = mesh.vertex_normals[corners] @ np.linalg.pinv(axes)
    part[:, NORMAL] = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-20) + 1e-4
    return part


def _without_backdrop(parts: list[Part]) -> list[Part]:
    """Leaves out a studio's floor: a plain part that is wider than all the rest is long."""
    parts = sorted(filter(len, parts), key=lambda part: np.ptp(part[:, :2], axis=0).min())
    *rest, widest = parts
    if sum(map(len, rest)) <= len(widest):
        return parts
    rest_m = np.ptp(np.concatenate([part[:, :2] for part in rest]), axis=0).max()
    return rest if np.ptp(widest[:, :2], axis=0).min() > rest_m else parts


def _lineage(node: str, parents: dict[str, str]) -> list[str]:
    names = [node]
    while names[-1] in parents:
        names.append(parents[names[-1]])
    return names


def _role(names: list[str]) -> Role:
    """Tells a wheel by the first name that says. It is a rear one unless one says otherwise."""
    words = [re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower() for name in names]
    telling = next((one for one in words if _WHEEL.search(one) or _FIXED.search(one)), None)
    if telling is None or _FIXED.search(telling):
        return Role.BODY
    return Role.FRONT_WHEEL if any(map(_FRONT.search, words)) else Role.REAR_WHEEL


def _fit(vertices: Part, chassis: ChassisSpec, turn_rad: float) -> None:
    """Turns a model's length ahead, and stands it within the box that collides."""
    places = vertices[:, POSITION]
    if np.ptp(places[:, 1]) > np.ptp(places[:, 0]):
        moved(vertices, 0, yaw_rad=-math.pi / 2)
    front_x = places[vertices[:, ROLE] == Role.FRONT_WHEEL.value, 0]
    if len(front_x) and front_x.mean() < (places[:, 0].min() + places[:, 0].max()) / 2:
        turn_rad += math.pi
    moved(vertices, 0, yaw_rad=turn_rad)
    low, high = places.min(axis=0), places.max(axis=0)
    places -= (low[0] + high[0]) / 2, (low[1] + high[1]) / 2, low[2]
    places *= chassis.length_m / (high[0] - low[0])
    is_wheel = vertices[:, ROLE] != Role.BODY.value
    vertices[is_wheel, ROLE] = np.where(places[is_wheel, 0] > 0, Role.FRONT_WHEEL, Role.REAR_WHEEL)
    places[:, 0] += (chassis.cg_to_front_m - chassis.cg_to_rear_m) / 2


def _find_hubs(vertices: Part) -> None:
    """Gives each corner's wheel its hub, and straightens one that was posed with lock on."""
    is_left = vertices[:, 1].reshape(-1, 3).mean(axis=1).repeat(3) > 0
    for role in (Role.FRONT_WHEEL, Role.REAR_WHEEL):
        for side in (is_left, ~is_left):
            is_picked = side & (vertices[:, ROLE] == role.value)
            if not is_picked.any():
                continue
            wheel = vertices[is_picked]
            hub_m = _middle(wheel)
            wheel[:, POSITION] -= hub_m
            locks_rad = np.radians(sorted(range(-45, 46), key=abs))
            across = np.array([-np.sin(locks_rad), np.cos(locks_rad)], np.float32)
            widths_m = np.ptp(wheel[:: len(wheel) // 20_000 + 1, :2] @ across, axis=0)
            moved(wheel, hub_m, yaw_rad=-locks_rad[widths_m.round(3).argmin()])
            length_m, _, height_m = np.ptp(wheel[:, POSITION], axis=0)
            if abs(length_m - height_m) < 0.2 * height_m:  # else it is not one round wheel
                wheel[:, JOINT] = _middle(wheel)
                vertices[is_picked] = wheel
            else:
                vertices[is_picked, ROLE] = Role.BODY


def _middle(part: Part) -> Part:
    return (part[:, POSITION].min(axis=0) + part[:, POSITION].max(axis=0)) / 2


class _Materials:
    """A file's materials. It leaves trimesh only their numbers and their images to read."""

    def __init__(self, tree: dict[str, Any], path: Path) -> None:
        self._given, self._path = tree.get("materials", []), path
        self._layers: dict[int, NDArray[np.uint8]] = {}
        self._images, tree["materials"] = {}, []
        for number, material in enumerate(self._given):
            tree["materials"].append({"name": str(number)})
            if reference := base_colour(material)[1]:
                self._images[number] = image_of(tree, reference)
                tree["materials"][-1]["baseColorTexture"] = {"index": self._images[number]}
        tree["textures"] = [{"source": image} for image in range(len(tree.get("images", [])))]
        for primitive in (one for mesh in tree["meshes"] for one in mesh["primitives"]):
            attributes = primitive["attributes"]
            if "material" in primitive and (
                reference := base_colour(self._given[primitive["material"]])[1]
            ):
                attributes["TEXCOORD_0"] = attributes[f"TEXCOORD_{reference.get('texCoord', 0)}"]
            if "COLOR_0" in attributes:
                attributes["_COLOUR"] = attributes.pop("COLOR_0")  # which trimesh leaves as it is

    def dress(self, part: Part, mesh: Any) -> Part:
        """Gives a mesh's vertices their colour, gloss, texture and opacity."""
        read: Any = getattr(mesh.visual, "material", None)
        corners = mesh.faces.ravel()
        material = (
            self._given[int(read.name)] if read else {"pbrMetallicRoughness": {"metallicFactor": 0}}
        )
        factor, reference = base_colour(material)
        colours = np.tile(np.array(factor, np.float32), (len(part), 1))
        if (tints := mesh.vertex_attributes.get("_COLOUR")) is not None:
            colours[:, : tints.shape[1]] *= _as_shares(tints)[corners]
        colours[:, :3] = colours[:, :3].clip(0, 1) ** (1 / 2.2)
        part[:, FINISH] = colours
        part[:, FINISH.stop - 1] = _gloss(material)
        if reference:
            image = self._images[int(read.name)]
            texels, uv = (
                self._layer(image, read.baseColorTexture),
                _uv(mesh.visual.uv[corners], reference),
            )
            patterned(part, Pattern.TEXTURE, uv, list(self._layers).index(image))
            at = (uv.reshape(-1, 3, 2).mean(axis=1) * _SKIN_TEXELS).astype(int) % _SKIN_TEXELS
            colours *= texels[at[:, 1], at[:, 0]].repeat(3, axis=0) / 255
        name = str(material.get("name", "")).lower()
        if "livery" in name or _BRAKE_LAMP.search(name):
            part[:, FINISH] = PAINT if "livery" in name else BRAKE_LAMP
            return patterned(part, Pattern.NONE)
        return _with_glass(part, colours, material)

    def skins(self) -> NDArray[np.uint8]:
        return np.array(list(self._layers.values()) or np.zeros((1, 1, 1, 4)), np.uint8)

    def _layer(self, number: int, image: Image.Image | None) -> NDArray[np.uint8]:
        if number not in self._layers:
            if (
                image is None
                or image.format not in ("PNG", "JPEG", "WEBP")
                or max(image.size) > MOST_TEXELS
            ):
                problem = f"has an image that is no PNG, JPEG or WebP of up to {MOST_TEXELS} pixels"
                raise InputError(self._path, problem, EXPORT_AGAIN)
            size = _SKIN_TEXELS, _SKIN_TEXELS
            image.draft(None, size)
            # Each band by itself, or the colour under clear texels would be lost
            bands = [
                band.resize(size, Image.Resampling.BILINEAR)
                for band in image.convert("RGBA").split()
            ]
            self._layers[number] = np.dstack([np.asarray(band) for band in bands])
            image.close()
        return self._layers[number]


def _as_shares(values: NDArray[Any]) -> NDArray[Any]:
    return values / np.iinfo(values.dtype).max if values.dtype.kind in "iu" else values


def _uv(flipped: NDArray[np.float64], reference: dict[str, Any]) -> NDArray[np.float64]:
    """Returns places in an image from its top left, as glTF has them before trimesh flips them."""
    change = reference.get("extensions", {}).get("KHR_texture_transform", {})
    uv = (flipped * (1, -1) + (0, 1)) * change.get("scale", 1)
    cosine, sine = math.cos(turn_rad := change.get("rotation", 0)), math.sin(turn_rad)
    return uv @ np.array([(cosine, -sine), (sine, cosine)]) + change.get("offset", 0)


def _gloss(material: dict[str, Any]) -> float:
    """Returns the nearest gloss. Where a map says how rough it is, its factors say little."""
    usual = material.get("pbrMetallicRoughness")
    if material.get("extensions", {}).get("KHR_materials_clearcoat", {}).get("clearcoatFactor"):
        return 1.0
    if usual is None or "metallicRoughnessTexture" in usual:
        return 0.6
    smoothness = min(max(1 - usual.get("roughnessFactor", 1), 0), 1)
    is_metal = usual.get("metallicFactor", 1) > 0.5 and smoothness > 0.2
    return 1 + smoothness if is_metal else min(1.4 * smoothness, 1)


def _with_glass(part: Part, colours: Part, material: dict[str, Any]) -> Part:
    """Turns each triangle that can be seen through to glass, and drops those that are clear."""
    mode = material.get("alphaMode", "OPAQUE")
    opacity = colours[:, 3].reshape(-1, 3).mean(axis=1).repeat(3)
    if mode != "BLEND":
        opacity = 1.0 * ((mode == "OPAQUE") | (opacity >= material.get("alphaCutoff", 0.5)))
    transmission = material.get("extensions", {}).get("KHR_materials_transmission", {})
    if transmission.get("transmissionFactor", 0) > 0.5:
        opacity, colours = np.minimum(opacity, _GLASS_OPACITY), 0.15 * colours
    is_glass = opacity < _OPAQUE_FROM
    part[is_glass, FINISH.start : FINISH.stop - 1] = colours[is_glass, :3]
    part[is_glass, PATTERN], part[is_glass, AMOUNT] = Pattern.WINDOW, opacity[is_glass]
    part[is_glass, UV] = 0
    return part[opacity > 0.02]
