# cython: language_level=3, boundscheck=False, wraparound=False, freethreading_compatible=True
# cython: auto_pickle=False, binding=False
"""The compiled core. It trusts its arguments: call the public functions instead."""

include "core.pxi"
include "filters.pxi"
include "edges.pxi"
include "max_flow.pxi"
include "paths.pxi"
include "labels.pxi"
include "pooling.pxi"
include "points.pxi"
include "clustering.pxi"
include "metrics.pxi"
include "energy.pxi"
include "graph_cut.pxi"
include "spectral.pxi"
include "hierarchy.pxi"
include "proposals.pxi"
