"""Design tools: linear models, steady conditions, tuning and the check of the step. docs/design-tools.md is the guide.

Most of these modules import SciPy, so `Diagram` and the commands import them only when they are called.
"""
