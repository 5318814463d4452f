"""Studies: many runs of one diagram, in SIMD lanes and on all cores or a cluster."""
