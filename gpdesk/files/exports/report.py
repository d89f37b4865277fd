"""Writes a report as one HTML page, which leads with the answer and ends with the methods."""

from collections.abc import Iterable, Sequence
from html import escape

from gpdesk.files.exports import methods
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.predictions import Predictions
from gpdesk.scene.answers.summary import Summary
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.text import in_words

_MOST_ROWS = 200  # of a table of predictions, which is then about four pages long
# Qt prints the same page as a PDF, and knows only a part of CSS.
_STYLE = (
    "body{font-family:Arial,Helvetica,sans-serif;max-width:46em;margin:2em auto;padding:0 1em;"
    "color:#1f2630;background:#fff}img{max-width:100%}h2{margin-top:26px}"
    "table{border-collapse:collapse}td,th{padding:2px 14px 2px 0;vertical-align:top}"
    "thead th{border-bottom:1px solid #1f2630;vertical-align:bottom}"
    ".small,.numbers{font-size:small}.small{color:#555e69}.notes{white-space:pre-wrap}"
)


def report_page(
    scene: Scene, fit: Fit, summary: Summary, parts: Sequence[str], pictures: Sequence[str]
) -> str:
    """`pictures` are the addresses of two images: the fit, and the `parts` that are described."""
    measurements, check = scene.measurements, summary.check
    usual = f"{measurements.y.name} against {in_words([c.name for c in measurements.inputs])}"
    title = escape(scene.report_title or scene.figure.title or usual)
    of_fit, of_parts = (
        f'<p><img src="{address}" width="600" alt="{alt}"></p>'
        for address, alt in zip(pictures, (escape(usual), "The parts of the curve"), strict=True)
    )
    remarks = [f.sentence for f in check.findings if f.sentence != check.verdict]
    level = wording.percent(scene.display.level)
    body = (
        f"<h1>{title}</h1>{_paragraph(scene.notes, 'notes')}",
        of_fit + _paragraph(_caption(scene), "small"),
        f"<h2>What the data show</h2>{_paragraph(summary.description)}{_list(summary.effects)}",
        _paragraph(" ".join(summary.answers)),
        f"<h2>Can it be trusted?</h2><p><b>{escape(check.verdict)}</b></p>",
        _list([*remarks, *check.summary]),
        *(f"<h2>{name}</h2>{_predictions(each, level)}" for name, each in summary.tables.items()),
        f"<h2>Methods</h2>{_paragraph(' '.join(methods.sentences(scene, fit)))}",
        f"<h3>Data</h3>{_facts(methods.data(scene, fit))}",
        f"<h3>Model</h3>{_mixture(scene, fit) * bool(fit.model.others)}",
        _facts(methods.values(scene, fit)),
        f"<h3>Parts</h3>{_list(parts)}{of_parts}",
    )
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        f"<style>{_STYLE}</style></head><body>{''.join(body)}</body></html>\n"
    )


def _caption(scene: Scene) -> str:
    slices = scene.in_panels and not scene.mapped
    held = "Each panel varies one input, with the others held at the setting. " * slices
    return (
        f"{held * (len(scene.measurements.inputs) > 1)}Each band and each range in a table holds "
        f"its value with a chance of {wording.percent(scene.display.level)}. That for the true "
        "curve leaves out the scatter of single measurements."
    )


def _mixture(scene: Scene, fit: Fit) -> str:
    return (
        f"<p>The fit is a mixture of these models, with these weights.</p>"
        f"{_facts(methods.mixture(scene, fit))}"
        "<p>The values and parts below are those of the first, which leads.</p>"
    )


def _predictions(found: Predictions, level: str) -> str:
    """Each interval takes one column. A single prediction is listed down the page."""
    d, count = found.inputs, len(found.table)
    first, last = d + 1, d + 1 + 2 * len(found.ranges)
    names = [" ".join(lines).strip() for lines in found.headers]
    names[first:last] = (f"{name}, {level} range" for name in found.ranges)
    rows = [found.row(i) for i in range(min(count, _MOST_ROWS))]
    for cells in rows:
        ends = zip(cells[first:last:2], cells[first + 1 : last : 2], strict=True)
        cells[first:last] = (low and f"{low} to {high}" for low, high in ends)
    if count == 1:
        return _facts(zip(names, rows[0], strict=True))
    more = f"These are the first {_MOST_ROWS} of {count:,} rows. The Predict tab saves them all."
    return (
        f'<table class="numbers"><thead>{_row("th", names)}</thead>'
        f"{''.join(_row('td', row) for row in rows)}</table>"
        f"{_paragraph(found.remark, 'small')}{_paragraph(more * (count > _MOST_ROWS), 'small')}"
    )


def _row(tag: str, texts: Iterable[str]) -> str:
    cells = (f'<{tag} align="right">{escape(text)}</{tag}>' for text in texts)
    return f"<tr>{''.join(cells)}</tr>"


def _facts(rows: Iterable[tuple[str, str]]) -> str:
    cells = (f'<tr><th align="left">{escape(a)}</th><td>{escape(b)}</td></tr>' for a, b in rows)
    return f"<table>{''.join(cells)}</table>"


def _list(sentences: Sequence[str]) -> str:
    items = "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences)
    return items and f"<ul>{items}</ul>"


def _paragraph(text: str, kind: str = "") -> str:
    attribute = kind and f' class="{kind}"'
    return text and f"<p{attribute}>{escape(text)}</p>"
