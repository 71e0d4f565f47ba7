"""Rotation matrices, for answers that are worked out apart from the program."""

import numpy as np


def matrix_of(quaternion):
    """Of a quaternion [w, x, y, z] of any length, or of each in an array."""
    unit = np.asarray(quaternion) / np.linalg.norm(quaternion, axis=-1, keepdims=True)
    crossing = np.cross(np.eye(3), unit[..., None, 1:])
    return np.eye(3) + 2 * unit[..., :1, None] * crossing + 2 * crossing @ crossing
