"""What several plugins need of a STEP file: its text out of an archive, and its triangles."""

import gzip
import io
import subprocess
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path

from mgsm.errors import InputError
from mgsm.limits import MAX_CAD_BYTES, unpacking

STEP_SUFFIXES = (".stp", ".step", ".p21")
TESSELLATION_SECONDS = 600

# cascadio would import trimesh, for a second. Its default tolerances can take minutes on a pipe.
_TESSELLATE = """
import pathlib, sys
sys.modules["trimesh"] = None
import cascadio
glb = cascadio.load(
    sys.stdin.buffer.read(), tol_linear=0.5, tol_angular=0.5, include_brep=sys.argv[2] == "True"
)
pathlib.Path(sys.argv[1]).write_bytes(glb)
"""


def tessellate(content: bytes, *, with_faces: bool = False) -> bytes:
    """A STEP file as binary glTF, in metres. ``with_faces`` keeps each triangle's B-rep face.

    OpenCASCADE runs in a process of its own, since it prints, may crash and cannot be stopped.
    """
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "model.glb")
        try:
            result = subprocess.run(
                [sys.executable, "-P", "-c", _TESSELLATE, output, str(with_faces)],
                input=unpack(content),
                capture_output=True,
                timeout=TESSELLATION_SECONDS,
            )
        except subprocess.TimeoutExpired:
            problem = f"its surfaces take more than {TESSELLATION_SECONDS} seconds to mesh"
            raise InputError(problem, remedy="Export it as STL.") from None
        if result.returncode or not (glb := output.read_bytes()):
            reason = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            problem = f"OpenCASCADE made no surface of it{reason and ': '}{reason}"
            raise InputError(problem, remedy="Export it again with its solids, or as STL.")
        return glb


def unpack(content: bytes) -> bytes:
    """The content itself, or what it holds if it is a zip or gzip archive."""
    allowance = unpacking(content, MAX_CAD_BYTES)
    limit = allowance.limit
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                content = archive.open(_step_member(archive)).read(limit + 1)
        elif content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as error:
        raise InputError(
            f"the archive cannot be unpacked ({error})", remedy="Copy or export it again."
        ) from error
    allowance.spend(len(content))
    return content


def _step_member(archive: zipfile.ZipFile) -> str:
    names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
    members = [name for name in names if name.lower().endswith(STEP_SUFFIXES)] or names
    if len(members) != 1:
        raise InputError(
            f"the archive holds {len(members)} files, where one STEP file is expected",
            remedy="Unpack it and add the folder.",
        )
    return members[0]
