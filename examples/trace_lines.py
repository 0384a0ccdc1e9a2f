"""Trace a retinal vessel, roads and an aorta: ``python examples/trace_lines.py OUT.png``.

Needs matplotlib, scikit-image and tifffile. The roads and the aorta are drawn if FASTSEG_DATA names
the folder of the public data; see docs/development.md.
"""

import os
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import skimage.data
import tifffile
from matplotlib.axes import Axes

import fastseg as fs


def trace_vessel(axes: Axes) -> None:
    retina = skimage.data.retina()
    cost = fs.ridge_cost(retina[..., 1], (4, 14), bright=False, mask=retina[..., 0] > 40)
    finder = fs.PathFinder(cost)
    axes.imshow(retina)
    for goal in ((305, 1230), (1145, 1230), (568, 1178)):
        path = finder.shortest_path((560, 190) if goal[0] < 700 else (760, 175), goal).smoothed()
        axes.plot(*path.points.T[::-1], lw=1, label=f"{path.length:.0f} pixels")
    axes.legend()
    axes.set_title("Retina (Mikael Häggström, CC0)")


def trace_roads(axes: Axes, data: Path) -> None:
    scene = tifffile.imread(data / "aerial" / "road_mask_input.tif")
    field = fs.distance_field(fs.ridge_cost(scene, 20, bright=False), (1295, 772))
    axes.imshow(scene, "gray", vmax=np.percentile(scene, 99.5))
    for goal in ((728, 5), (722, 1295)):
        axes.plot(*field.path_to(goal).points.T[::-1], lw=1)
    axes.set_title("Roads (CosmiQ Works)")


def trace_aorta(front: Axes, side: Axes, data: Path) -> None:
    scan = np.load(data / "volumes" / "stent.npz")["arr_0"]
    seeds = np.zeros(scan.shape, np.uint8)
    for plane, row, column in ((150, 43, 74), (245, 94, 56)):
        seeds[plane, row - 1 : row + 2, column - 6 : column + 6] = 1
        seeds[plane, 20, 5:120] = seeds[plane, 112:115, 20:120] = 2
    aorta = fs.graph_cut(scan, seeds, connected=1, channel_axis=None) == 1
    for goal in ((70, 46, 49), (70, 50, 73)):
        line = fs.centerline(aorta, (245, 94, 56), goal).smoothed()
        for axes, axis in ((front, 1), (side, 2)):
            axes.imshow(scan.max(axis), "gray", origin="lower", vmax=1500)
            axes.scatter(
                line.points[:, 3 - axis], line.points[:, 0], 2, line.radius, vmin=0, vmax=12
            )
    front.set_title("Aorta, coloured by radius")
    side.set_title("From the side (imageio)")


if __name__ == "__main__":
    folder = os.environ.get("FASTSEG_DATA")
    shares = [2, 2, 1, 1] if folder else [2]
    figure = plt.figure(figsize=(3.3 * sum(shares), 7), layout="constrained")
    panels = figure.subplots(1, len(shares), width_ratios=shares, squeeze=False)[0]
    trace_vessel(panels[0])
    if folder:
        trace_roads(panels[1], Path(folder))
        trace_aorta(*panels[2:], Path(folder))
    for panel in panels:
        panel.set_axis_off()
    figure.savefig(sys.argv[1])
