"""Times `samr backup` and `samr restore` as a workspace grows, with their peak memory.

python -m benchmarks.backups REVIEWS [COPIES ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.processes.work import outcome, start_run
from tests.support.product import Product
from tests.support.servers import new_database, postgres


def measure(label: str, product: Product, *arguments: object) -> None:
    started = time.perf_counter()
    process = subprocess.Popen(**product.options(arguments), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"  {label}: {seconds:.1f} s, {cpu:.1f} s CPU, {usage.ru_maxrss // 1024} MB", flush=True)


def main(reviews: str, *copies: str) -> None:
    with tempfile.TemporaryDirectory() as name, postgres() as server:
        folder, made = Path(name), 0
        source = Product(folder)
        try:
            source.start("serve")
            api = source.client()
            for wanted in map(int, copies or ["1", "10"]):
                for _ in range(wanted - made):
                    assert outcome(api, start_run(api, Path(reviews).read_bytes())) == "finished"
                made, file = wanted, f"{wanted}.zip"
                print(f"{wanted} × the reviews, each with a run of six schemes", flush=True)
                embedded = Product(folder, SAMR_HOME=f"{folder}/{wanted}")
                moved = Product(folder, SAMR_HOME=f"{folder}/pg", DATABASE_URL=new_database(server))
                measure("backup from SQLite", source, "backup", file)
                measure("restore into SQLite", embedded, "restore", file)
                measure("restore into PostgreSQL", moved, "restore", file)
                measure("backup from PostgreSQL", moved, "backup", f"pg-{file}")
                print(f"  the file: {(folder / file).stat().st_size // 2**20} MB")
        finally:
            source.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
