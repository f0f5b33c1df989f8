"""Renders an HTML file that carries its own styles and scripts, and may load nothing else."""

import base64
import hashlib
import re

from monitor.web.pages import STATIC, TEMPLATES


def render_offline(template: str, sheets: str, modules: str, **values: object) -> str:
    """`sheets` and `modules` name files in static/css and static/js, with spaces between.

    The modules are joined into one inline script without their imports. So each must come after
    those that it uses, and no two may declare the same name.
    """
    style = "".join((STATIC / f"css/{name}.css").read_text("utf-8") for name in sheets.split())
    script = "".join((STATIC / f"js/{name}.js").read_text("utf-8") for name in modules.split())
    return TEMPLATES.get_template(template).render(
        style=style,
        script=re.sub(r"(?m)^import .*\n", "", script),
        sha256=lambda text: base64.b64encode(hashlib.sha256(text.encode()).digest()).decode(),
        **values,
    )
