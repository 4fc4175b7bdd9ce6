"""Prints pybind11's CMake folder if this Python can test the package, or else what it lacks."""

import sys
from importlib import import_module, metadata

LEAST_VERSIONS = {
    "pybind11": (3, 0),
    "numpy": (1, 24),
    "pandas": (2, 0),
    "scikit-learn": (1, 6),
    "arviz": (0, 0),
    "pytest": (0, 0),
}


def has(package: str) -> bool:
    try:
        version = metadata.version(package)
    except metadata.PackageNotFoundError:
        return False
    return tuple(map(int, version.split(".")[:2])) >= LEAST_VERSIONS[package]


lacking = [package for package in LEAST_VERSIONS if not has(package)]
if sys.version_info[:2] < (3, 11):  # noqa: UP036
    lacking.insert(0, "Python 3.11")
if lacking:
    print(f"Missing or too old in {sys.executable}: {', '.join(lacking)}")
    sys.exit(1)
print(import_module("pybind11").get_cmake_dir())
