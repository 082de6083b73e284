"""`wolfmesa report`"""

from argparse import Namespace
from pathlib import Path

import wolfmesa


def main(options: Namespace) -> None:
    report = wolfmesa.write_report(options.folder, workers=options.workers)
    print(f"{report.as_text()}\n\nReport: {Path(options.folder, 'report.html')}")
