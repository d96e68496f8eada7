"""From a study's runs to its tests, tables, figures and report."""
