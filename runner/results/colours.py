"""Okabe and Ito's palette, which stays distinct under colour blindness."""

COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
"""For a light background, with grey for the pale yellow."""
COLOURS_ON_DARK = ["#56B4E9", "#E69F00", "#1FBF92", "#D98CB8", "#F0E442", "#F0702A", "#FFFFFF", "#999999"]
