"""The JSON API, a router per topic. web/app.py mounts them under /api behind one guard."""
