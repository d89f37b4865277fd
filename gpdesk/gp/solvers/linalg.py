"""LAPACK and BLAS calls that work in place and release the GIL.

SciPy's usual wrappers hold the GIL for the whole call, which would freeze the window. The same
routines are exported for Cython, and ctypes releases the GIL around them. Arrays here are
C-ordered with the lower triangle in use, which Fortran sees as the upper one.
"""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np

from gpdesk.arrays import Array

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def cholesky(matrix: Array) -> None:
    """Overwrite the lower triangle with L, where L L' is the matrix."""
    _lapack("dpotrf", matrix)


def invert(factor: Array) -> None:
    """Overwrite L with the lower triangle of the inverse of L L'."""
    _lapack("dpotri", factor)


def invert_triangle(factor: Array) -> None:
    """Overwrite L with its inverse."""
    _lapack("dtrtri", factor, b"N")


def solve(factor: Array, rows: Array, *, transposed: bool = False) -> Array:
    """Overwrite each row r of `rows` (k, n) with L^-1 r, or with L'^-1 r, and return them."""
    count, n = rows.shape
    if factor.shape != (n, n):
        raise ValueError(f"A factor of shape {factor.shape} cannot solve rows of length {n}.")
    if rows.size:
        size, one = _integer(n), ctypes.byref(ctypes.c_double(1))
        flags = b"L", b"U", b"N" if transposed else b"T", b"N"
        _routine("dtrsm", "cccciiddidi")(
            *flags, size, _integer(count), one, _address(factor), size, _address(rows), size
        )
    return rows


def _lapack(name: str, matrix: Array, *flags: bytes) -> None:
    n = len(matrix)
    if matrix.shape != (n, n):
        raise ValueError(f"{name} needs a square matrix, not {matrix.shape}.")
    if n:
        size, info = _integer(n), ctypes.c_int()
        routine = _routine(name, "c" * len(flags) + "cidii")
        routine(b"U", *flags, size, _address(matrix), size, ctypes.byref(info))
        if info.value:
            raise np.linalg.LinAlgError(f"{name} failed with info = {info.value}.")


@cache
def _routine(name: str, argument_types: str) -> Callable[..., None]:
    """A routine whose arguments point to chars (c), 32-bit integers (i) and doubles (d)."""
    from scipy.linalg import cython_blas, cython_lapack

    capsule = (vars(cython_blas)["__pyx_capi__"] | vars(cython_lapack)["__pyx_capi__"])[name]
    signature = _capsule_name(capsule)
    arguments = signature.decode().removeprefix("void (").removesuffix(" *)").split(" *, ")
    found = "".join({"char": "c", "int": "i"}.get(kind, kind[-1]) for kind in arguments)
    if found != argument_types:
        raise RuntimeError(f"SciPy's {name} has an unexpected signature: {signature.decode()}")
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * len(arguments))
    return prototype(_capsule_pointer(capsule, signature))


def _integer(value: int) -> object:
    return ctypes.byref(ctypes.c_int(value))


def _address(array: Array) -> int:
    if array.dtype != np.float64 or not (array.flags.c_contiguous and array.flags.writeable):
        raise ValueError("LAPACK needs a writeable, C-ordered float64 array.")
    return array.ctypes.data
