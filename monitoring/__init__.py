"""Home pages, dashboards and result pages."""
