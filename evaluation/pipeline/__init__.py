"""From the log to the report: extract, measure, compare, render."""
