"""The report page, figures and exports."""
