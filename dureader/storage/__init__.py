"""Reading and writing what dureader stores: atomic writes, manifests, and users' output paths."""

from dureader.storage.atomic import (
    atomic_file,
    atomic_folder,
    real_path,
    settled,
    write_arrays,
    write_json,
    write_text,
)
from dureader.storage.manifests import (
    manifest_of,
    read_json,
    read_manifest,
    sha256_of,
    write_manifest,
)
from dureader.storage.outputs import (
    WRITTEN,
    OutputFile,
    OutputFolder,
    check_lines_replaceable,
    check_replaceable,
    mode_of,
)

__all__ = [
    "WRITTEN",
    "OutputFile",
    "OutputFolder",
    "atomic_file",
    "atomic_folder",
    "check_lines_replaceable",
    "check_replaceable",
    "manifest_of",
    "mode_of",
    "read_json",
    "read_manifest",
    "real_path",
    "settled",
    "sha256_of",
    "write_arrays",
    "write_json",
    "write_manifest",
    "write_text",
]
