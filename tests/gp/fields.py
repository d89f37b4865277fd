"""Random fields whose covariance is known, made without the code under test."""

import numpy as np
from sklearn.gaussian_process.kernels import Matern


def along_grain(places, length, width, angle):
    """In lengths, where the grain runs `angle` degrees clockwise from north."""
    turned = (places[:, 1] + 1j * places[:, 0]) * np.exp(-1j * np.radians(angle))
    return np.column_stack([turned.real / length, turned.imag / width])


def covariance(a, b, terms):
    """Each term is a Matérn smoothness, a length, a width, an angle and an amplitude."""
    return sum(
        size**2 * Matern(nu=nu)(along_grain(a, *grain), along_grain(b, *grain))
        for nu, *grain, size in terms
    )


def simulated(places, terms, rng):
    matrix = covariance(places, places, terms) + 1e-9 * np.eye(len(places))
    return np.linalg.cholesky(matrix) @ rng.standard_normal(len(places))


def chords(a, b):
    """Kilometres between longitudes and latitudes, by the haversine formula."""
    (lon1, lat1), (lon2, lat2) = np.radians(a).T[:, :, None], np.radians(b).T[:, None]
    across = np.cos(lat1) * np.cos(lat2) * np.sin((lon1 - lon2) / 2) ** 2
    return 2 * 6371.0088 * np.sqrt(np.sin((lat1 - lat2) / 2) ** 2 + across)
