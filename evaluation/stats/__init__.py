"""Statistics on data frames. Start at `evaluation.stats.compare.compare_conditions`.

Import the modules where the work is done: most of them load pandas, SciPy and statsmodels.
"""
