"""Store a tree of JSON values, arrays and frames as one zip file. Nothing in it can run code when it is loaded."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from detectors.core.errors import InputError
from detectors.core.files import written_aside

FORMAT_VERSION = 1
# Dictionaries and lists, down to JSON values, numpy arrays and polars frames.
Tree = dict[str, Any]


def save_tree(path: Path, tree: Tree) -> None:
    with written_aside(path) as aside, zipfile.ZipFile(aside, "w") as archive:

        def store(leaf: Any) -> Any:
            if isinstance(leaf, np.generic):
                return leaf.item()
            is_array = isinstance(leaf, np.ndarray)
            name = f"{len(archive.namelist())}.{'npy' if is_array else 'parquet'}"
            with archive.open(name, "w", force_zip64=True) as member:
                if is_array:
                    np.save(member, leaf, allow_pickle=False)
                else:
                    leaf.write_parquet(buffer := io.BytesIO())
                    member.write(buffer.getbuffer())
            return {"$member": [name, True]}

        archive.writestr("tree.json", json.dumps({"format": FORMAT_VERSION, "tree": tree}, default=store))


def load_tree(path: Path) -> Tree:
    try:
        archive = zipfile.ZipFile(path)
        text = archive.read("tree.json")
    except (zipfile.BadZipFile, KeyError):
        raise InputError(f"{path.name} is not a geoanomaly model.") from None

    def fetch(node: dict[str, Any]) -> Any:
        match node:
            # The flag tells a reference from a log's own text that happens to be used as a key.
            case {"$member": [str(name), True]}:
                content = io.BytesIO(archive.read(name))
                return np.load(content, allow_pickle=False) if name.endswith(".npy") else pl.read_parquet(content)
        return node

    with archive:
        stored = json.loads(text, object_hook=fetch)
    if stored["format"] > FORMAT_VERSION:
        raise InputError(f"{path.name} was written by a newer geoanomaly: upgrade to open it.")
    return stored["tree"]
