"""A backtest as one HTML file, drawn by the same script as on the Models page."""

import json
from dataclasses import asdict

from monitor.pipeline.backtest.results import Backtest
from monitor.web.report.offline import render_offline

_SHEETS = "base controls parts chart report"
_MODULES = "dom format parts chart/geometry chart/drawing chart/chart backtest/result backtest/file"


def write_backtest(found: Backtest) -> str:
    """It holds issue names and figures, and no case text."""
    as_json = json.dumps(asdict(found), default=str, separators=(",", ":"))
    return render_offline("backtest.html", _SHEETS, _MODULES, found=as_json)
