import pytest


@pytest.fixture
def file_factory(tmp_path):
    """A function that writes a file and returns its path. In text, " / " separates lines."""

    def write_file(content, name="ties.csv"):
        if isinstance(content, str) and " / " in content:
            content += "\n"
        if isinstance(content, str):
            content = content.replace(" / ", "\n").encode()
        path = tmp_path / name
        path.write_bytes(content)
        return path

    return write_file
