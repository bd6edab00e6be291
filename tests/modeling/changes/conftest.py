import pytest

from modeling.reader.reading import Reader


class MemoryCache(dict):
    def get(self, keys):
        return {key: self[key] for key in keys if key in self}

    def put(self, entries):
        self.update(entries)


@pytest.fixture(scope="package")
def reader():
    return Reader(MemoryCache())
