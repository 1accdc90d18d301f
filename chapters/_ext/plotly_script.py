"""Serve plotly's script from the installed wheel, so that the site makes no outside request."""

from importlib.resources import files


def setup(app):
    script = str(files("plotly") / "package_data" / "plotly.min.js")
    app.connect(
        "config-inited", lambda _, config: config.html_static_path.append(script)
    )
