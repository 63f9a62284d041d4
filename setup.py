"""Build configuration that pyproject.toml cannot express."""

from setuptools import Distribution, setup


class DistributionWithDataFiles(Distribution):
    # An editable install calls `has_data`, and without it omits Jupyter's configuration files.
    has_data = Distribution.has_data_files


setup(distclass=DistributionWithDataFiles)
