"""Server-side SVG charts in the product's theme. They need no script, so they print and work in WeChat."""

from collections.abc import Mapping, Sequence
from typing import Any

import pygal
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from pygal.style import Style

THEME = Style(
    background="transparent",
    plot_background="transparent",
    foreground="#51606d",
    foreground_strong="#1c2833",
    foreground_subtle="#c9d2d9",
    guide_stroke_color="#e4e9ed",
    major_guide_stroke_color="#e4e9ed",
    guide_stroke_dasharray="none",
    major_guide_stroke_dasharray="none",
    colors=("#14665e", "#c2691e", "#4a6fa5"),
    opacity=0.9,
    font_family="inherit",
    label_font_size=13,
    major_label_font_size=13,
    legend_font_size=13,
    title_font_size=13,
)
OPTIONS: dict[str, Any] = {
    "style": THEME,
    "js": [],
    "disable_xml_declaration": True,
    "width": 440,
    "height": 240,
    "margin": 8,
    "max_scale": 6,
    "legend_at_bottom": True,
    "truncate_label": -1,
    "truncate_legend": -1,
}


def columns(description: str, counts: Mapping[str, int]) -> SafeString:
    chart = pygal.Bar(x_labels=list(counts), show_legend=False, min_scale=1, order_min=0, **OPTIONS)
    chart.add("", list(counts.values()))
    return _figure(description, chart)


def curves(
    description: str, series: Mapping[str, Sequence[tuple[float, float]]], **options: Any
) -> SafeString:
    """Lines through (x, y) points, one per named series. `options` go to pygal, as `x_title`."""
    chart = pygal.XY(**{**OPTIONS, "show_dots": False, "stroke_style": {"width": 2}, **options})
    for name, points in series.items():
        chart.add(name, list(points))
    return _figure(description, chart)


def agreement(description: str, points: Sequence[tuple[float, float]], **options: Any) -> SafeString:
    """Dots for (x, y) points, and the diagonal on which the two would agree."""
    ends = [(value, value) for value in (min(map(min, points)), max(map(max, points)))]
    chart = pygal.XY(**{**OPTIONS, "height": 280, "show_legend": False, **options})
    chart.add("", list(points), stroke=False, dots_size=2.5)
    chart.add("", ends, show_dots=False)
    return _figure(description, chart)


def _figure(description: str, chart: Any) -> SafeString:
    svg = chart.render_tree()
    # pygal always embeds its settings as a script, which the content security policy would report.
    for definitions in svg.findall("defs"):
        for script in definitions.findall("script"):
            definitions.remove(script)
    for title in svg.findall("title"):
        svg.remove(title)
    markup = pygal.etree.etree.tostring(svg, encoding="unicode")
    return format_html(
        '<div class="chart" role="img" aria-label="{}">{}</div>', description, mark_safe(markup)
    )
