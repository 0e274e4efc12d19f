"""t-SNE's repulsion among all points in N log N, in 2D or 3D: from afar, a group acts as one point.

It is the tree of Barnes and Hut. Each leaf walks it once for all its points, which then meet the same list of
masses in SIMD (Barnes 1990).
"""

import numpy as np
from numba import njit

from ensy_core.base.arrays import Floats, Ints
from ensy_core.geometry.blocks import each, split

_LEAF = 40  # points, at most
_OPENING = 1.0  # a group is far once its diagonal is under this share of its distance
_ROW_BITS, _AXIS_BITS = 22, 14  # of a key
_START, _STOP, _CHILD = 0, 1, 2  # a node's links; its second child follows the first, and a leaf has none
_LOW, _HIGH, _MASS, _DIAGONAL = 3, 6, 9, 10  # its measures, after the three of its centre


def nearby_first(coords: Floats) -> Ints:
    """The rows along a Z-order curve, so that those near in the layout are near in memory."""
    return (np.sort(_keys(coords)) % 2**_ROW_BITS).astype(np.int32)


def repulsion(coords: Floats) -> tuple[Floats, float]:
    """For [N, 3] and w = 1 / (1 + d²): each point's sum of w² (yi - yj), and the sum of w over all pairs."""
    columns, order, links, nodes = _tree(coords, np.sort(_keys(coords)))
    leaves = np.flatnonzero(links[:, _CHILD] == 0)
    push, mass = np.empty_like(coords), np.empty(n := len(coords), np.float32)
    each(
        lambda part: _repel(columns, order, links, nodes, leaves[part], push, mass),
        split(len(leaves), 8),
        rows=n,
    )
    return push, float(mass.sum(dtype=np.float64) - n)


@njit(nogil=True, cache=True, fastmath=True)
def _keys(coords: Floats) -> Ints:
    """The bits of a point's three cell numbers in turn, and then its row."""
    low = coords.min()
    scale, keys = (2**_AXIS_BITS - 1) / (coords.max() - low + 1e-30), np.empty(len(coords), np.uint64)
    for i in range(len(coords)):
        key = np.int64(0)
        for axis in range(3):
            bits = np.int64((coords[i, axis] - low) * scale)
            bits = (bits | bits << 16) & 0x0000FF0000FF
            bits = (bits | bits << 8) & 0x00F00F00F00F
            bits = (bits | bits << 4) & 0x0C30C30C30C3
            key |= ((bits | bits << 2) & 0x249249249249) << axis
        keys[i] = key << _ROW_BITS | i
    return keys


@njit(nogil=True, cache=True, fastmath=True)
def _tree(coords: Floats, keys: Ints) -> tuple[Floats, Ints, Ints, Floats]:
    """The points in order as [3, N], their rows, and the nodes, each split at its keys' first unlike bit."""
    n, count, node = len(coords), 1, 0
    order, columns = (keys & np.uint64(2**_ROW_BITS - 1)).astype(np.uint32), np.empty((3, n), np.float32)
    links = np.empty((2 * n, 3), np.int32)
    links[0] = 0, n, 0
    while node < count:
        start, stop = links[node, _START], links[node, _STOP]
        if stop - start > _LEAF:
            unlike, bit = keys[start] ^ keys[stop - 1], np.uint64(0)
            while unlike >> bit > 1:
                bit += np.uint64(1)
            middle = start + np.searchsorted(keys[start:stop], keys[stop - 1] >> bit << bit)
            links[count], links[count + 1] = (np.int64(start), middle, 0), (middle, np.int64(stop), 0)
            links[node, _CHILD], count = count, count + 2
        node += 1
    nodes = np.zeros((count, 11), np.float32)
    for node in range(count - 1, -1, -1):
        start, stop, a = links[node, _START], links[node, _STOP], links[node, _CHILD]
        nodes[node, _MASS], b = stop - start, a + 1
        for axis in range(3):
            if a:
                low = min(nodes[a, _LOW + axis], nodes[b, _LOW + axis])
                high = max(nodes[a, _HIGH + axis], nodes[b, _HIGH + axis])
                total = nodes[a, axis] * nodes[a, _MASS] + nodes[b, axis] * nodes[b, _MASS]
            else:
                low, high, total = np.float32(1e30), np.float32(-1e30), np.float32(0)
                for place in range(np.uint32(start), np.uint32(stop)):
                    columns[axis, place] = value = coords[order[place], axis]
                    low, high, total = min(low, value), max(high, value), total + value
            nodes[node, axis], nodes[node, _LOW + axis], nodes[node, _HIGH + axis] = (
                total / (stop - start),
                low,
                high,
            )
            nodes[node, _DIAGONAL] += (high - low) ** 2
    return columns, order, links[:count], nodes


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _repel(
    columns: Floats, order: Ints, links: Ints, nodes: Floats, leaves: Ints, push: Floats, mass: Floats
) -> None:
    stack, one, zero, step = np.empty(70, np.uint32), np.float32(1), np.float32(0), np.uint64(1)
    met = np.empty((4, len(order) + 32), np.float32)
    xs, ys, zs, masses = met[0], met[1], met[2], met[3]
    for leaf in leaves:
        count, depth, stack[0], box = np.uint64(0), 1, 0, nodes[leaf]
        while depth:
            depth -= 1
            node, away = stack[depth], np.float32(0.1)  # nearer than about this, the kernel is flat
            for axis in range(3):
                gap = max(box[_LOW + axis] - nodes[node, axis], nodes[node, axis] - box[_HIGH + axis], zero)
                away += gap * gap
            if nodes[node, _DIAGONAL] < np.float32(_OPENING**2) * away:
                xs[count], ys[count], zs[count] = nodes[node, 0], nodes[node, 1], nodes[node, 2]
                masses[count] = nodes[node, _MASS]
                count += step
            elif links[node, _CHILD]:
                stack[depth], stack[depth + 1] = links[node, _CHILD], links[node, _CHILD] + 1
                depth += 2
            else:
                for place in range(np.uint64(links[node, _START]), np.uint64(links[node, _STOP])):
                    xs[count], ys[count], zs[count] = columns[0, place], columns[1, place], columns[2, place]
                    masses[count] = one
                    count += step
        padded = -(-np.int64(count) // 32) * 32  # else the last few would take as long as all the others
        met[:, np.int64(count) : padded] = 0
        for place in range(links[leaf, _START], links[leaf, _STOP]):
            x, y, z = columns[0, place], columns[1, place], columns[2, place]
            fx = fy = fz = total = zero
            for j in range(padded):
                dx, dy, dz = x - xs[j], y - ys[j], z - zs[j]
                w = one / (one + dx * dx + dy * dy + dz * dz)
                total += masses[j] * w
                force = masses[j] * w * w
                fx, fy, fz = fx + force * dx, fy + force * dy, fz + force * dz
            i = order[place]
            push[i, 0], push[i, 1], push[i, 2], mass[i] = fx, fy, fz, total
