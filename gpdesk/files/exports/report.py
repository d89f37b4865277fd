"""Writes a report as one HTML page, which leads with the answer and ends with the methods."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

from gpdesk.files.exports import methods
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.plan_summary import PlanSummary
from gpdesk.scene.answers.summary import DIFFERENCES, Summary, TextTable
from gpdesk.scene.frames.frame import band_names
from gpdesk.scene.frames.groups import grouping_of
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.text import in_words

_MOST_NAMED = 3  # A title counts more columns than this, and does not list them.
# Qt prints the same page as a PDF, and knows only a part of CSS.
_STYLE = (
    "body{font-family:Arial,Helvetica,sans-serif;max-width:46em;margin:2em auto;padding:0 1em;"
    "color:#1f2630;background:#fff}img{max-width:100%}h2{margin-top:26px}"
    "table{border-collapse:collapse}td,th{padding:2px 14px 2px 0;vertical-align:top}"
    "thead th{border-bottom:1px solid #1f2630;vertical-align:bottom}"
    ".small,.numbers{font-size:small}.small{color:#555e69}.notes{white-space:pre-wrap}"
    ".later{page-break-before:always}"
)


@dataclass(frozen=True)
class Chapter:
    """What a report says about one response."""

    scene: Scene
    fit: Fit
    summary: Summary
    parts: tuple[str, ...]  # a sentence on each


def report_page(
    scene: Scene,
    chapters: Sequence[Chapter],
    pictures: Sequence[Sequence[str]],
    remark: str,
    plan: PlanSummary | None,
) -> str:
    """Each chapter has the addresses of its `pictures`: the fit, its parts, and then its charts."""
    title, several = escape(title_of(scene)), len(scene.responses) > 1
    body = [f"<h1>{title}</h1>", _paragraph(scene.notes, "notes"), _paragraph(remark)]
    if several:
        body += [_list([chapter.summary.description for chapter in chapters])]
    if plan:
        body += ["<h2>What to run next</h2>", _list(plan.sentences)]
        body += [_table(plan.runs, "left")] if plan.runs else []
    for chapter, own in zip(chapters, pictures, strict=True):
        name = escape(chapter.scene.measurements.y.name)
        body += [f'<h1 class="{"later" * (chapter is not chapters[0])}">{name}</h1>' * several]
        body += _chapter(chapter, own)
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        f"<style>{_STYLE}</style></head><body>{''.join(body)}</body></html>\n"
    )


def title_of(scene: Scene) -> str:
    return scene.report_title or scene.figure.title or _relation(scene)


def _relation(scene: Scene) -> str:
    def listed(indices: Sequence[int], noun: str) -> str:
        names = [scene.table.columns[i].name for i in indices]
        return in_words(names) if len(names) <= _MOST_NAMED else wording.count(len(names), noun)

    return (
        f"{listed(scene.results, 'result')} against {listed(scene.measurements.roles.x, 'input')}"
    )


def _chapter(chapter: Chapter, pictures: Sequence[str]) -> Iterable[str]:
    scene, fit, summary, check = chapter.scene, chapter.fit, chapter.summary, chapter.summary.check
    alts = _relation(scene), "The parts of the curve", *summary.charts
    of_fit, of_parts, *more = (
        f'<p><img src="{address}" width="600" alt="{escape(alt)}"></p>'
        for address, alt in zip(pictures, alts, strict=True)
    )
    charts, differences = dict(zip(summary.charts, more, strict=True)), _list(summary.differences)
    said = {check.verdict, *summary.effects}
    remarks = [f.sentence for f in check.findings if f.sentence not in said]
    method = methods.sentences(scene, fit, compared=bool(summary.differences))
    return (
        of_fit + _paragraph(_caption(scene, fit), "small"),
        f"<h2>What the data show</h2>{_paragraph(summary.description)}{_list(summary.effects)}",
        _paragraph(" ".join(summary.answers)),
        differences and f"<h2>{DIFFERENCES}</h2>{differences}{charts.get(DIFFERENCES, '')}",
        f"<h2>Can it be trusted?</h2><p><b>{escape(check.verdict)}</b></p>",
        _list([*remarks, *check.summary]),
        *(
            f"<h2>{name}</h2>{charts.get(name, '')}{_table(each)}"
            for name, each in summary.tables.items()
        ),
        f"<h2>Methods</h2>{_paragraph(' '.join(method))}",
        f"<h3>Data</h3>{_facts(methods.data(scene, fit))}",
        f"<h3>Parts</h3>{_list(chapter.parts)}{of_parts}",
        f"<h3>Values</h3>{_values(scene, fit)}",
    )


def _caption(scene: Scene, fit: Fit) -> str:
    slices = scene.in_panels and not scene.mapped
    held = "Each panel varies one input, with the others held at the setting. " * slices
    held += "The other inputs are held at the setting. " * (scene.mapped and scene.has_setting)
    held += "The other parts of a mixture make up its total. " * (slices and bool(scene.blends))
    if (grouping := grouping_of(scene)) and grouping.shown != grouping.groups:
        held += f"The figure shows {len(grouping.shown)} of the {len(grouping.groups)} groups. "
    left_out = "the scatter of single measurements"
    left_out += " and the differences between subjects" * bool(scene.measurements.subject)
    true, _ = band_names(scene.measurements.subject, fit.model)
    bands = f" That for {true} leaves out {left_out}."
    return (
        f"{held * (len(scene.measurements.inputs) > 1)}Each band and each range in a table holds "
        f"its value with a chance of {wording.percent(scene.display.level)}."
        f"{bands * (not fit.is_yes_no)}"
    )


def _values(scene: Scene, fit: Fit) -> str:
    if not fit.model.others:
        return _facts(methods.values(scene, fit), "numbers")
    dated = any(column.kind == "date" for column in scene.measurements.inputs)
    remark = "Lengths and periods are in days, and dates count from 1970." * dated
    return _facts(methods.mixture(scene, fit), "numbers") + _paragraph(remark, "small")


def _table(table: TextTable, align: str = "right") -> str:
    """A single row is listed down the page."""
    remark, shown = _paragraph(table.remark, "small"), len(table.rows)
    if table.count == 1:
        return _facts(zip(table.names, table.rows[0], strict=True)) + remark
    more = f"These are the first {shown} of {table.count:,} rows. Its tab saves them all."
    return (
        f'<table class="numbers"><thead>{_row("th", table.names, align)}</thead>'
        f"{''.join(_row('td', row, align) for row in table.rows)}</table>"
        f"{remark}{_paragraph(more * (table.count > shown), 'small')}"
    )


def _row(tag: str, texts: Iterable[str], align: str) -> str:
    cells = (f'<{tag} align="{align}">{escape(text)}</{tag}>' for text in texts)
    return f"<tr>{''.join(cells)}</tr>"


def _facts(rows: Iterable[tuple[str, str]], kind: str = "") -> str:
    cells = (f'<tr><th align="left">{escape(a)}</th><td>{escape(b)}</td></tr>' for a, b in rows)
    return f'<table class="{kind}">{"".join(cells)}</table>'


def _list(sentences: Sequence[str]) -> str:
    items = "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences)
    return items and f"<ul>{items}</ul>"


def _paragraph(text: str, kind: str = "") -> str:
    attribute = kind and f' class="{kind}"'
    return text and f"<p{attribute}>{escape(text)}</p>"
